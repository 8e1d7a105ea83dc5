"""The Anthropic Messages API. Its event reader also serves the Claude Code CLI."""
