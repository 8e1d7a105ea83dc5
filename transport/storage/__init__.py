"""The gateway's own files."""
