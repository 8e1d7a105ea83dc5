"""`gateway token`, which is also the auth command that Codex runs before its first request."""

import os
from pathlib import Path

from translate.core.user_error import UserError
from transport.commands import codex_shell
from transport.host import head_start, instance, leases, revival
from transport.host.home import Home, token_in
from transport.storage.settings import load_settings


def token(
    *,
    file: Path | None = None,
    start: bool = False,
    port: int | None = None,
    config_folder: Path | None = None,
    state_folder: Path | None = None,
) -> None:
    """Print the bearer token that callers present. It is made on first use.

    Parameters
    ----------
    file
        The token's file, for a program that runs without the gateway's environment.
    start
        First start the server if need be, and keep it for as long as the calling program runs.
    port
        With --start, the port that the caller will use.
    config_folder
        The folder of gateway.toml, for a program that runs without the gateway's environment.
    state_folder
        The folder of the token, likewise.
    """
    if start and file:
        raise UserError("--start does not go with --file. Name the token's folder with --state-folder.")
    usual = Home.locate()
    home = Home((config_folder or usual.config_folder).absolute(), (state_folder or usual.state_folder).absolute())
    if start:
        _serve_caller(home, port)
    print(token_in(file or home.token_file))


def _serve_caller(home: Home, port: int | None) -> None:
    """Return once this home's server is on the port, or raise, so that the token goes to no other program."""
    caller, is_at_terminal = os.getppid(), "TERM" in os.environ
    if not is_at_terminal:
        codex_shell.restore(home)
    codex_shell.point_at(home, port)
    head_start.wait(home)
    try:
        config = load_settings(home).config
    except UserError:
        if port is None or instance.server_status(home, port) is None:  # A running server has its last good settings.
            raise
    else:
        is_running = instance.server_status(home, config.port) is not None
        if not is_running and revival.was_stopped_under(home, caller):
            raise UserError("The server was stopped while this Codex was open. To go on, run `gateway start`.")
        if is_at_terminal or not is_running:  # An app lacks the shell's keys, so it replaces no server that has them.
            instance.ensure_server(home, config)
    leases.register_client(home, caller)
