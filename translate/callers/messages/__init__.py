"""Anthropic's Messages API as a caller's protocol, which Claude Code speaks."""
