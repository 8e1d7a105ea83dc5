"""The Claude Code CLI as an upstream."""
