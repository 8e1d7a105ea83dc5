"""The I/O of the commands."""
