"""`gateway claude`, which runs Claude Code through the gateway. The user's settings and login stay as they are."""

import os
import shutil

from translate.commands import claude_arguments
from translate.core.user_error import UserError
from transport.commands import foreground
from transport.host import head_start
from transport.host.home import Home

NO_CLAUDE = "Claude Code is not on PATH. Install it with `npm install -g @anthropic-ai/claude-code`, then try again."


def claude(*arguments: str) -> None:
    """Run Claude Code through the gateway, starting the server if need be.

    Parameters
    ----------
    arguments
        Passed to Claude Code as they are, such as `-p "fix the tests"` or `--continue`.
    """
    program, parsed = shutil.which("claude"), claude_arguments.parse(arguments)
    if program is None:
        raise UserError(NO_CLAUDE)
    if not parsed.needs_server:
        foreground.become([program, *arguments], os.environ)
    head_start.give(Home.locate())

    from server.commands.claude_launch import launch  # The server loads meanwhile.

    foreground.end_like(launch(program, parsed))
