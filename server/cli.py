"""The `gateway` command. Each subcommand is imported only when it runs."""

import gc
import importlib
import io
import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from translate.core.failures import Failure
from translate.core.user_error import UserError

if TYPE_CHECKING:
    from cyclopts import App

# The groups of the help, in order. Each command has its place in `server.commands` and its line in the help.
GROUPS = {
    "Start here": {
        "codex": ("codex:codex", "Run Codex through the gateway, starting the server if need be."),
        "claude": ("claude:claude", "Run Claude Code through the gateway, in the same way."),
        "add": ("add:add", "Add a provider, or give one a new key."),
        "doctor": ("doctor:doctor", "Find what is wrong, and say how to fix it."),
    },
    "Providers and models": {
        "models": ("models:models", "List the models on offer."),
        "default": ("default:default", "Show or set the model that Codex starts with."),
        "discover": ("models:discover", "Ask the providers for their models again."),
        "login": ("login:login", "Sign in to a plan."),
        "logout": ("login:logout", "Sign out of a ChatGPT plan."),
        "remove": ("remove:remove", "Remove a provider, with its stored key or login."),
    },
    "What is going on": {
        "status": ("status:status", "Show the server, live sessions and what is left of each plan."),
        "usage": ("usage:usage", "Show what was spent, and why the cache was missed."),
        "logs": ("logs:logs", "Show the server's log."),
        "explain": ("explain:explain", "Show what a request becomes upstream, with no account or network."),
    },
    "The server": {
        "start": ("serve:start", "Start the server in the background."),
        "stop": ("serve:stop", "Stop the running server."),
        "restart": ("serve:restart", "Stop the server and start it again."),
        "serve": ("serve:serve", "Run the server in the foreground."),
        "token": ("token:token", "Print the bearer token that callers present."),
    },
    "This machine": {
        "setup": ("setup:app", "Make plain `codex`, the desktop app and editors use the gateway."),
        "service": ("service:app", "Keep the server running, from each login on."),
        "uninstall": ("uninstall:uninstall", "Undo the set-up and the service, and stop the server."),
    },
}
COMMANDS = {name: command for commands in GROUPS.values() for name, command in commands.items()}


def _version() -> str:
    from transport.host.instance import installed_version

    return installed_version()


def _usage_error(error: Exception) -> object:
    from server.commands.terminal import styled

    return styled(f"gateway: {error} See --help.")


def _own_help(place: str) -> str | None:
    """Return the help of a command with subcommands. Any other has its help in its docstring.

    Such a command is one object for the whole process, on which an earlier parser may have left its summary.
    """
    module, _, name = place.partition(":")
    return importlib.import_module(f"server.commands.{module}").HELP if name == "app" else None


def build_app(words: Sequence[str]) -> "App":
    from cyclopts import App, Group, Parameter  # It is slow to import, and `gateway codex` does without it.

    app = App(
        name="gateway",
        help="Use OpenAI's Codex with the models you already have.\n\nTo begin, run `gateway codex`.",
        version=_version,
        default_parameter=Parameter(negative=(), show_default=False),
        help_format="markdown" if sys.stdout.isatty() else "plaintext",
        help_formatter="default" if sys.stdout.isatty() else "plain",
        error_formatter=_usage_error,
    )
    for rank, (title, commands) in enumerate(GROUPS.items()):
        group = Group(title, sort_key=rank)
        for position, (name, (place, summary)) in enumerate(commands.items()):
            is_chosen = name in words[:1]  # The summary would take the place of its own, longer help.
            line = _own_help(place) if is_chosen else summary
            app.command(f"server.commands.{place}", name=name, help=line, group=group, sort_key=position)
    app["--help"].group = app["--version"].group = Group("Options", sort_key=len(GROUPS))
    if {"-h", "--help"}.intersection(words):
        from server.commands.terminal import console

        app.console = console()
    return app


def _run_without_parser(words: list[str]) -> None:
    """Run a command that Codex waits for, and exit. The parser is slow to import. For any other command, return."""
    gc.disable()  # Importing makes many objects and no garbage. The server turns it on again.
    match words:
        case ["codex", *arguments]:  # Every word after it is Codex's, `--help` and `--` included.
            from server.commands.codex import codex

            codex(*arguments)
        case ["claude", *arguments]:
            from server.commands.claude import claude

            gc.enable()  # This process stays for as long as Claude Code does.
            claude(*arguments)
        case ["token", "--start", "--port", port, "--config-folder", config, "--state-folder", state] if (
            port.isdecimal()
        ):
            from pathlib import Path

            from server.commands.token import token

            token(start=True, port=int(port), config_folder=Path(config), state_folder=Path(state))
        case ["serve"] | ["serve", "--on-demand"]:
            from server.commands.serve import serve

            serve(on_demand="--on-demand" in words)
        case ["revive"]:
            from server.commands.revive import revive

            revive()
        case _:
            gc.enable()
            return
    gc.freeze()  # The interpreter's end, which Codex also waits for, then walks no objects.
    sys.exit(0)


def _leave_claude_code() -> None:
    """Take back the environment from before `gateway claude`, if this command was run from inside it."""
    if "GATEWAY_DISPLACED_SECRETS" in os.environ:
        from translate.commands.claude_settings import outer_environment

        outer = outer_environment(os.environ)
        os.environ.clear()
        os.environ.update(outer)


def main() -> None:
    _leave_claude_code()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # An ASCII locale cannot show bars, ticks or accents.
    try:
        _run_without_parser(sys.argv[1:])
        build_app(sys.argv[1:])(sys.argv[1:])
    except (UserError, Failure) as error:
        sys.exit(f"gateway: {error}")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except OSError as error:
        sys.exit(f"gateway: {error.filename or 'error'}: {error.strerror}.")
    except (KeyboardInterrupt, EOFError):
        sys.exit(130)
