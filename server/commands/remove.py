"""`gateway remove`, which takes a provider out of gateway.toml and deletes what is stored for it."""

import contextlib
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from server.commands import terminal
from server.commands.advice import no_such_provider
from server.commands.login import sign_out
from translate.commands import codex_setup, editing
from translate.core.config import CliProvider, CodexSubscription, Config, KeyedProvider
from translate.core.quoting import quoted
from translate.core.user_error import UserError
from translate.settings.config_file import parse_config
from translate.stages.route.index import ModelIndex
from transport.commands import codex_files
from transport.host import files, instance
from transport.host.home import Home
from transport.storage.listings import load_listings, store_listing
from transport.storage.settings import completed, read_config_file, save_config_file


def remove(provider_id: str, /, *, yes: Annotated[bool, Parameter(alias="-y")] = False) -> None:
    """Remove a provider, with its stored key or login, and the aliases and default model that lead to it.

    This shows what will go and asks first. What the provider has used stays in `gateway usage`.

    Parameters
    ----------
    provider_id
        The provider, as gateway.toml names it.
    yes
        Do not ask first.
    """
    home = Home.locate()
    written = read_config_file(home)
    before, config = files.text_to_edit(home.config_file), completed(written).config
    provider = written.providers.get(provider_id)
    if provider is None:
        _check_only_the_server_has(home, config, provider_id)
    index = ModelIndex(config, load_listings(home))
    with files.naming(home.config_file):
        removal = editing.without_provider(before or "", provider_id, index)
    key_file = _stored_key(home, written, provider_id)
    _show_plan(home, before or "", removal, key_file, provider_id)
    if isinstance(provider, CodexSubscription):
        terminal.say("Its ChatGPT login will be revoked and deleted.")
    elif isinstance(provider, CliProvider):
        terminal.say(f"The login of {quoted(provider.command)} belongs to that program, and stays.")
    _show_codex_settings(provider_id, index)
    if not yes:
        terminal.confirm(f"Remove {provider_id}?")
    save_config_file(home, before, removal.text)
    if key_file:
        key_file.unlink(missing_ok=True)
    store_listing(home, provider_id, None)
    if isinstance(provider, CodexSubscription):
        sign_out(home, provider_id, provider, forget=True)
    terminal.say(f"Removed {provider_id}.", "green")
    if provider_id in (left := completed(parse_config(removal.text)).config).providers:
        terminal.say(f"It can still be detected. {_how_to_hide(left, provider_id)}", "yellow")


def _check_only_the_server_has(home: Home, config: Config, provider_id: str) -> None:
    """Refuse a provider that is not in the file, unless the running server still keeps it after an edit by hand."""
    if provider_id in config.providers:
        raise UserError(f"{provider_id} is detected, and not in gateway.toml. {_how_to_hide(config, provider_id)}")
    with contextlib.suppress(UserError):
        server = instance.server_status(home, config.port)
        if server and server.config_problem and provider_id in [provider.id for provider in server.providers]:
            return
    raise UserError(no_such_provider(provider_id, config.providers))


def _how_to_hide(config: Config, provider_id: str) -> str:
    provider = config.providers[provider_id]
    variable = provider.api_key_env if isinstance(provider, KeyedProvider) else None
    unset = f"unset ${variable}. Or " if variable else ""
    return f"To be rid of it, {unset}set `detect = false` in gateway.toml, and `gateway add` the ones that you want."


def _stored_key(home: Home, config: Config, provider_id: str) -> Path | None:
    """Return the key file that `gateway add` made for the provider, unless another setting names it too."""
    path = home.keys / provider_id
    in_use = {home.resolve(name).resolve() for name in editing.key_files(config, without=[provider_id])}
    return path if path.is_file() and path.resolve() not in in_use else None


def _show_plan(home: Home, before: str, removal: editing.Removal, key_file: Path | None, provider_id: str) -> None:
    """Say what will go. The lines themselves are not shown, since headers and queries hold secrets."""
    terminal.say(f"The provider {provider_id} and its list of models go from {terminal.short_path(home.config_file)}.")
    if removal.aliases:
        terminal.say(f"These aliases lead to it, and go too: {', '.join(removal.aliases)}")
    if removal.default_model:
        terminal.say(f"defaultModel is {removal.default_model}, and goes too. To choose another: gateway default MODEL")
    if parse_config(removal.text).detect != parse_config(before).detect:
        terminal.say("It is the last provider, so `detect = false` is added to keep detection off.")
    if key_file:
        terminal.say(f"Its stored key will be deleted: {terminal.short_path(key_file)}")


def _show_codex_settings(provider_id: str, index: ModelIndex) -> None:
    """Name the settings of Codex that will be left without their model. They are the user's to change."""
    for path in (codex_files.profile_file(), codex_files.config_file()):
        with contextlib.suppress(UserError):
            settings = codex_files.read_toml(path)
            if path == codex_files.config_file() and not codex_setup.uses_gateway(settings):
                continue
            for key, value in settings.items():
                if key.endswith("model") and editing.leads_to(value, provider_id, index):
                    terminal.say(f"{terminal.short_path(path)} has {key} = {value}. Choose another there.", "yellow")
