"""The Copilot subscription route: what is said to the Copilot CLI's JSON-RPC server, and what its answers mean."""

PROGRAM = "Copilot"
