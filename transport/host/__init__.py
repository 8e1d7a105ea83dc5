"""This machine: its files, programs and HTTP clients."""
