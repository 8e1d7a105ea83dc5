"""The Copilot CLI as an upstream."""
