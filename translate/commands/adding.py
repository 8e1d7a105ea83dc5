"""From the words after `gateway add` to a provider's table in gateway.toml."""

import difflib
import ipaddress
import re
from collections.abc import Mapping, Sequence
from typing import Literal
from urllib.parse import urlsplit

from msgspec import Struct

from translate.core.jsontext import Json
from translate.core.quoting import quoted
from translate.core.user_error import UserError
from translate.profiles.hosts import service_at
from translate.profiles.presets import PRESETS, Preset
from translate.settings import presets
from translate.settings.config_file import parse_config, parse_provider
from translate.settings.toml_lines import TomlLines, parse_toml

Api = Literal["chat", "responses", "anthropic"]

KEY_SETTINGS = ("apiKeyEnv", "apiKeyFile", "apiKeyCommand")
_TYPES: dict[Api, str] = {"chat": "chat-completions", "responses": "responses-api", "anthropic": "anthropic-api"}
_ENDPOINTS: dict[str, Api] = {"/chat/completions": "chat", "/responses": "responses", "/messages": "anthropic"}


class Addition(Struct, frozen=True):
    """A provider that `gateway add` is about to write."""

    id: str
    table: Json  # It has no key setting yet.
    key: Literal["needed", "optional", "none"]
    key_variable: str | None = None  # A variable that may contain a key that is meant for this very address.


def plan(
    what: str, name: str | None, url: str | None, api: Api | None, config_text: str, environ: Mapping[str, str]
) -> Addition:
    """Work out which provider the command's arguments describe.

    Naming a provider that is there already renews its key.
    """
    configured = parse_toml(config_text).get("providers", {})
    if what in configured and not (name or url or api):
        return _again(what, configured[what])
    addition = _from_url(what, name, api) if "://" in what else _from_preset(what, name, url, api, environ)
    if addition.id in configured:
        raise UserError(f"There is already a provider {quoted(addition.id)}. Give this one another id with --name.")
    parse_provider(addition.id, addition.table)
    return addition


def preset_rows(environ: Mapping[str, str]) -> list[tuple[str, str, str, str]]:
    """Return each preset's name and title, its key variable or its port, and whether that variable is set."""
    rows = []
    for name, preset in PRESETS.items():
        variable = preset.key_variable_in(environ)
        otherwise = f"port {preset.port}" if preset.port else "its login"
        state = "set" if variable else "not set" if preset.key_variables else ""
        rows.append((name, preset.title, variable or next(iter(preset.key_variables), otherwise), state))
    return rows


def with_provider(config_text: str, provider_id: str, table: Json, models: Sequence[str]) -> str:
    """Return the text of gateway.toml with the provider added.

    Detection is kept on, because the first provider in the file would otherwise end it, and take away the models that
    the user has had so far.
    """
    file, path = TomlLines(config_text), ("providers", provider_id)
    if parse_config(config_text).detects:
        file.put((), {"detect": True})
    for setting in KEY_SETTINGS:
        if setting not in table:
            file.remove((*path, setting))
    file.put(path, table)
    for model in models:
        if model not in table.get("modelMetadata", {}):
            file.put((*path, "modelMetadata", model), {})
    return file.checked_text("[providers.ID]")


def _again(provider_id: str, table: Json) -> Addition:
    bare = {key: value for key, value in table.items() if key not in KEY_SETTINGS}
    if table["type"] not in _TYPES.values():
        return Addition(provider_id, bare, "none")
    return Addition(provider_id, bare, "optional" if bare == table else "needed", table.get("apiKeyEnv"))


def _from_preset(what: str, name: str | None, url: str | None, api: Api | None, environ: Mapping[str, str]) -> Addition:
    preset = PRESETS.get(what)
    if preset is None:
        close = difflib.get_close_matches(what.lower(), PRESETS, n=1)
        hint = f"Did you mean {close[0]}?" if close else "`gateway add` lists them. A base URL starts with http(s)://."
        raise UserError(f"There is no preset {quoted(what)}. {hint}")
    if api or (url and preset.table["type"] not in _TYPES.values()):
        raise UserError(f"{'--api' if api else '--url'} does not go with the preset {what}. Leave it out.")
    table = presets.table_of(what, environ) | ({"baseUrl": _preset_url(preset, url)} if url else {})
    if presets.lacks_address(preset, table):
        origin = preset.usual_url.removesuffix(urlsplit(preset.usual_url).path)
        variable = (*preset.url_variables, *preset.region_variables)[0]
        raise UserError(f"{what} needs your account's address. Set ${variable}, or: gateway add {what} --url {origin}")
    key_variable = preset.key_variable_in(environ) or next(iter(preset.key_variables), None)
    return Addition(name or what, table, "needed" if key_variable else "none", key_variable)


def _preset_url(preset: Preset, url: str) -> str:
    """Return the base URL for `--url`. Another origin of the same service, such as a region's, has the usual path."""
    if preset.url_pattern:
        return _base_url(presets.account_url(preset, url), "")[0]
    base_url, _ = _base_url(url, "/v1")
    parse_provider("ID", preset.table | {"baseUrl": base_url})  # Only a valid address has a host to look up.
    service = service_at(base_url)
    is_same_service = service and service == service_at(preset.usual_url)
    return _base_url(url, urlsplit(preset.usual_url).path)[0] if is_same_service else base_url


def _from_url(url: str, name: str | None, api: Api | None) -> Addition:
    base_url, hinted = _base_url(url, "/v1")
    table = {"type": _TYPES[api or hinted or "chat"], "baseUrl": base_url}
    parse_provider(name or "ID", table)  # Only a valid address has a host to take a name from.
    return Addition(name or _id_for(urlsplit(base_url).hostname or ""), table, "optional")


def _base_url(url: str, usual_path: str) -> tuple[str, Api | None]:
    """Return the base URL in an address, and the API that its endpoint implies, if it has one.

    People paste a bare origin or a whole endpoint as often as a base URL.
    """
    url = url.strip().rstrip("/")
    if match := re.fullmatch(r"(\w+://.+/anthropic)(/v1)?(/messages)?", url):
        return f"{match[1]}/v1", "anthropic"
    for endpoint, api in _ENDPOINTS.items():
        if url.endswith(endpoint):
            return url.removesuffix(endpoint), api
    return url + usual_path * (url.count("/") == 2), None


def _id_for(host: str) -> str:
    """Make a provider id from a host name. For example, api.groq.com gives groq."""
    try:
        ipaddress.ip_address(host)
    except ValueError:
        words = [word for word in re.findall(r"[a-z0-9][a-z0-9-]*", host) if word not in ("api", "www", "localhost")]
        return next(iter(words), "local")
    return "local"
