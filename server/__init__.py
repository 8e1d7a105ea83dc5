"""The HTTP server and the `gateway` command, which connect `translate` to `transport`."""
