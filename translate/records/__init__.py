"""What is recorded about requests, and the reports that are made from it."""
