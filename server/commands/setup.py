"""`gateway setup`, which edits Codex's settings so that every way of starting Codex uses the gateway."""

import os
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from server.commands import terminal
from server.commands.advice import NOTHING_FOUND
from server.commands.models import known_models
from translate.commands import codex_settings, codex_setup, model_choice
from translate.commands.codex_setup import Receipt
from translate.core.jsontext import Json
from translate.core.user_error import UserError
from translate.settings.toml_lines import parse_toml
from transport.commands import codex_files, codex_shell, launches, service
from transport.host import files
from transport.host.home import Home
from transport.storage.settings import load_settings

HELP = "Change another program's settings, so that it uses the gateway from now on."

app = App(name="setup", help=HELP)


@app.command
def codex(*, undo: bool = False, yes: Annotated[bool, Parameter(alias="-y")] = False) -> None:
    """Make plain `codex`, the desktop app and editors use the gateway.

    This shows its change to Codex's config.toml and asks first. It sets the provider, the model, its effort
    and web search, and writes no secret. All else in the file stays as it is. Codex then starts the server
    whenever it needs it.

    Parameters
    ----------
    undo
        Take back what the set-up changed, and nothing else.
    yes
        Do not ask first.
    """
    home, path = Home.locate(), codex_files.config_file()
    (_undo if undo else _set_up)(home, path, files.text_to_edit(path), yes)


def _set_up(home: Home, path: Path, before: str | None, yes: bool) -> None:
    config = load_settings(home).config
    with files.naming(path):
        settings = parse_toml(before or "")
    provider, model = codex_files.provider_table(home, config.port), _model(home, settings)
    with files.naming(path):
        after, receipt = codex_setup.set_up(before, provider, model, codex_files.load_receipt(home))
    if after == before:
        terminal.say("Codex is already set up to use the gateway.")
    else:
        _show_and_ask(path, before, after, yes)
        codex_files.store_receipt(home, receipt)
        files.save_edit(path, before, after)
        terminal.say("Codex now uses the gateway. Restart any Codex app or editor that is open.", "green")
    codex_shell.remember(home)
    terminal.say("Codex starts the gateway's server whenever it needs it.")
    if not codex_setup.uses_gateway(settings):
        terminal.say("Earlier chats stay with their own provider. To copy one to a gateway model: codex fork")
    terminal.say("To take this back: gateway setup codex --undo")
    for obstacle in codex_settings.obstacles(settings, os.environ):
        terminal.say(" ".join(obstacle), "yellow")
    for warning in codex_setup.shell_only_keys(config):
        terminal.say(warning, "yellow")


def _model(home: Home, settings: Json) -> Json:
    """Return the model settings to write. A model that the user picked stays, from plain Codex or `gateway codex`."""
    index, _ = known_models(home)
    if codex_setup.uses_gateway(settings) and index.find(str(settings.get("model"))):
        return {}
    target = model_choice.starting_model(launches.saved_model(home), index) or index.default()
    if target is None:
        raise UserError(NOTHING_FOUND)
    return codex_settings.model_settings(target)


def _undo(home: Home, path: Path, before: str | None, yes: bool) -> None:
    receipt = codex_files.load_receipt(home)
    with files.naming(path):
        settings = parse_toml(before or "")
        after = before and codex_setup.undo(before, receipt or Receipt())
    if not codex_setup.knows_way_back(settings, receipt):
        raise _no_way_back(home, path)
    if after == before:
        terminal.say("There is nothing to undo: Codex is not set up to use the gateway.")
        return
    _show_and_ask(path, before, after, yes)
    files.save_edit(path, before, after)
    codex_files.store_receipt(home, None)
    terminal.say("Plain `codex` no longer uses the gateway.", "green")
    terminal.say("Chats made through the gateway are kept: gateway codex resume")
    if service.is_installed():
        terminal.say("To remove the service too: gateway service uninstall")


def _no_way_back(home: Home, path: Path) -> UserError:
    remains = [file for file in (codex_files.damaged_receipts_file(home), home.receipts_file) if file.exists()]
    hint = f' Your earlier lines may still be readable under "replaced" in {remains[0]}.' if remains else ""
    return UserError(
        f"Nothing was changed: the record of the set-up, {home.receipts_file}, is missing or damaged, "
        f"so the model that you had before is not known.{hint}\n"
        f"  1. In {path}, set model_provider, model and model_reasoning_effort to what you had, "
        "or delete those lines for Codex's defaults.\n"
        "  2. Run `gateway setup codex --undo` again, which then removes the gateway's provider."
    )


def _show_and_ask(path: Path, before: str | None, after: str | None, yes: bool) -> None:
    terminal.say(terminal.short_path(path), "bold")
    for line in codex_setup.changed_lines(before or "", after or ""):
        terminal.say(line, "green" if line.startswith("+") else "red")
    terminal.say()
    if not yes:
        terminal.confirm("Make this change?")
