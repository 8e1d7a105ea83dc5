"""The Claude plan, through the Claude Code CLI's line protocol."""

PROGRAM = "Claude Code"
