"""Runs the gateway and its real clients as a user would, and imports no product code."""
