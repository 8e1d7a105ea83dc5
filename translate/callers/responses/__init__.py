"""The caller's side: what a Responses request may hold, and how an answer is written."""
