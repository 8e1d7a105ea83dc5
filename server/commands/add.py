"""`gateway add`, which writes a new provider to gateway.toml."""

import getpass
import os
import sys

from server.commands import terminal
from translate.commands import adding, codex_start, model_choice
from translate.commands.adding import Addition, Api
from translate.commands.key_check import Trial
from translate.core.failures import Failure
from translate.core.jsontext import Json
from translate.core.turn import Target
from translate.core.user_error import UserError
from translate.profiles.presets import preset_of
from translate.profiles.routes import spec_of
from translate.records import amounts
from translate.settings.config_file import parse_provider
from translate.settings.presets import settings_for_key
from translate.stages.route.index import ModelIndex
from translate.upstreams.credentials import is_one_key
from transport.commands import launches
from transport.commands.adding import try_provider
from transport.host import files
from transport.host.home import Home
from transport.storage.listings import load_listings, store_listing
from transport.storage.settings import load_settings, read_config_file, save_config_file


def add(
    provider: str | None = None,
    /,
    *,
    name: str | None = None,
    url: str | None = None,
    api: Api | None = None,
    key_env: str | None = None,
    model: tuple[str, ...] = (),
    no_check: bool = False,
) -> None:
    """Add a provider, or give one a new key. Its key is tried and its models are listed, without inference.

    A key is asked for without echo, or read from a pipe, and stored in a file that only you can read.

    Parameters
    ----------
    provider
        A preset, a base URL, or the id of a provider that you have. Leave it out to see the presets.
    name
        The provider's id, which starts the names of its models.
    url
        Another address for the preset. Azure and Bedrock need one, unless their usual variables give it.
    api
        What a base URL speaks, if not Chat Completions.
    key_env
        Store no key, and read it from this environment variable instead.
    model
        Also offer a model that the provider does not list, such as an Azure deployment. May be repeated.
    no_check
        Add the provider without trying it.
    """
    if provider is None:
        _show_presets()
        return
    home = Home.locate()
    read_config_file(home)
    before = files.text_to_edit(home.config_file)
    addition = adding.plan(provider, name, url, api, before or "", os.environ)
    login = spec_of(parse_provider(addition.id, addition.table)).login
    if key_env and login != "key":
        raise UserError(f"A plan takes no key. Leave out --key-env, and sign in with `gateway login {addition.id}`.")
    key = None if key_env else _ask_for_key(addition)
    table = addition.table | _key_settings(home, addition, key, key_env)
    preset = preset_of(addition.id, parse_provider(addition.id, table))
    with files.naming(home.config_file):
        after = adding.with_provider(before or "", addition.id, table, model)
    needs_login = login == "gateway"
    trial = Trial() if no_check or needs_login else _try(home, addition.id, table, key)
    has_models = trial.listing or model or table.get("modelMetadata")
    if preset and preset.may_lack_listing and preset.default_model and not has_models:
        after = adding.with_provider(before or "", addition.id, table, [preset.default_model])
    start = _starting_model(home)
    if key:
        files.write_atomically(home.keys / addition.id, f"{key}\n".encode())
    if trial.listing:
        store_listing(home, addition.id, trial.listing)
    save_config_file(home, before, after)
    _show_outcome(home, addition.id, needs_login, start)
    if trial.key_is_unproven:
        terminal.say("The key is not proven: only inference can test it here. Your first message will.", "yellow")


def _key_settings(home: Home, addition: Addition, key: str | None, key_env: str | None) -> Json:
    if key_env:
        return {"apiKeyEnv": key_env} | settings_for_key(addition.table, key_env)
    if not key:
        return {}
    is_from_shell = key == os.environ.get(addition.key_variable or "", "").strip()
    variable = addition.key_variable if is_from_shell else None
    return {"apiKeyFile": f"{home.keys.name}/{addition.id}"} | settings_for_key(addition.table, variable)


def _show_presets() -> None:
    rows = [
        (terminal.styled(name, "cyan"), title, source, terminal.styled(state, "green" if state == "set" else "dim"))
        for name, title, source, state in adding.preset_rows(os.environ)
    ]
    terminal.table(("Preset", "Provider", "Key or port", ""), rows)
    terminal.say("\nAdd one:           gateway add openrouter")
    terminal.say("Or any base URL:   gateway add https://api.example.com/v1")


def _ask_for_key(addition: Addition) -> str | None:
    if addition.key == "none":
        return None
    variable = addition.key_variable or ""
    in_shell = os.environ.get(variable, "").strip()
    if sys.stdin.isatty():
        default = f" (Enter takes ${variable})" if in_shell else " (Enter for none)" * (addition.key == "optional")
        typed = getpass.getpass(f"API key for {addition.id}{default}: ")
    else:
        typed = sys.stdin.buffer.read().decode("utf-8-sig", "replace")
    key = typed.strip() or in_shell
    if not key and addition.key == "needed":
        raise UserError("No key was given. Type it when asked, pipe it in, or name its variable with --key-env.")
    if not is_one_key(key):
        raise UserError("That is more than an API key. Give only the key, on one line.")
    return key or None


def _try(home: Home, provider_id: str, table: Json, key: str | None) -> Trial:
    try:
        with terminal.progress(f"Asking {provider_id} for its models"):
            return try_provider(home, provider_id, table, key)
    except Failure as failure:
        place = table.get("baseUrl", provider_id)
        raise UserError(f"{place}: {failure}\nNothing was saved. To add it all the same, use --no-check.") from None


def _starting_model(home: Home) -> Target | None:
    try:
        index = ModelIndex(load_settings(home).config, load_listings(home))
        return model_choice.starting_model(launches.saved_model(home), index)
    except UserError:  # A broken Codex profile, or a lost key file, must not keep a provider from being added.
        return None


def _show_outcome(home: Home, provider_id: str, needs_login: bool, start_before: Target | None) -> None:
    index = ModelIndex(load_settings(home).config, load_listings(home))
    names = [name for name, target in index.listed.items() if target.provider_id == provider_id]
    models = f", with {amounts.counted(len(names), 'model')}" if names else ""
    terminal.say(f"Saved {provider_id} in {terminal.short_path(home.config_file)}{models}.", "green")
    if names:
        best = index.default_of(provider_id)
        terminal.say(f"Pick one in Codex's /model, or: gateway codex -m {best.slug if best else names[0]}")
        if best:
            terminal.say(codex_start.after_adding(start_before, _starting_model(home), best))
    elif needs_login:
        terminal.say(f"Next: gateway login {provider_id}")
    else:
        terminal.say(f"It has listed no model yet. To ask again: gateway discover {provider_id}")
