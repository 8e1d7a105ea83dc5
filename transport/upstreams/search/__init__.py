"""Carries a web search to the backend that answers it."""
