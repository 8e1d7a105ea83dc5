"""The HTTP server and the `gateway` command: wiring only."""
