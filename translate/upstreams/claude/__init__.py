"""The Claude plan, through the Claude Code CLI's line protocol."""

from translate.profiles.routes import CLAUDE_CLI

PROGRAM = CLAUDE_CLI.title
