"""The Responses API as an upstream: any server of it, and the ChatGPT plan's endpoint."""
