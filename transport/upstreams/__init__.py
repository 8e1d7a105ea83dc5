"""The connections to upstreams: one driver for the HTTP routes, and one for each CLI."""
