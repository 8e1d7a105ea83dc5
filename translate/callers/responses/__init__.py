"""The Responses protocol: what a request may contain, and how an answer is written."""
