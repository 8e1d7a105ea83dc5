"""From the words after `gateway add` to a provider's table in gateway.toml."""

import difflib
import ipaddress
import re
from collections.abc import Mapping, Sequence
from typing import Literal
from urllib.parse import urlsplit

from msgspec import Struct

from translate.core.failures import UserError, quoted
from translate.core.jsontext import Json
from translate.settings import presets
from translate.settings.config_file import parse_config, parse_provider
from translate.settings.presets import PRESETS
from translate.settings.toml_lines import TomlLines, parse_toml

Api = Literal["chat", "responses", "anthropic"]

KEY_SETTINGS = ("apiKeyEnv", "apiKeyFile")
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
    if what == "azure" and not url:
        raise UserError("Azure needs your resource's address: gateway add azure --url https://NAME.openai.azure.com")
    table = presets.table_of(what, environ)
    if url:
        table |= {"baseUrl": _base_url(url, "/openai/v1" if what == "azure" else "/v1")[0]}
    return Addition(name or what, table, "needed" if preset.key_variable else "none", preset.key_variable)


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
