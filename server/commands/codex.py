"""`gateway codex`, which runs Codex through the gateway. The user's config.toml and login stay as they are."""

import shutil

from server.commands.advice import NO_CODEX
from translate.commands.codex_arguments import CodexArguments
from translate.core.user_error import UserError
from transport.host import head_start
from transport.host.home import Home


def codex(*arguments: str) -> None:
    """Run Codex through the gateway, starting the server if need be.

    Parameters
    ----------
    arguments
        Passed to Codex as they are, such as `exec "fix the tests"` or `resume --last`.
    """
    program, parsed = shutil.which("codex"), CodexArguments(arguments)
    if program is None:
        raise UserError(NO_CODEX)
    if parsed.needs_server:
        head_start.give(Home.locate())

    from server.commands.codex_launch import launch  # The server loads meanwhile.

    launch(program, parsed)
