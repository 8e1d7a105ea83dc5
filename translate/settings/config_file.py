"""From the text of gateway.toml to settings, or to a message that names the key and the fix."""

import difflib
import ipaddress
import re
from typing import Any, TypeVar, get_args
from urllib.parse import urlsplit

import msgspec
from msgspec.structs import fields, replace

from translate.core import config
from translate.core.config import (
    AnthropicApi,
    CodexSubscription,
    Config,
    KeyedProvider,
    ModelMetadata,
    Provider,
    SearchService,
)
from translate.core.quoting import quoted
from translate.core.user_error import UserError
from translate.profiles.search_services import SERVICES
from translate.settings.request_settings import bad_key_command, check_extra_bodies, check_key_source, checked_headers
from translate.settings.toml_lines import parse_toml

T = TypeVar("T")

PROVIDER_TYPES: dict[str, type[Provider]] = {kind.__struct_config__.tag: kind for kind in get_args(Provider)}
is_provider_id = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}").fullmatch

_SESSION_TABLES: dict[str, type[msgspec.Struct]] = {
    "claudeSessions": config.ClaudeSessions,
    "copilotSessions": config.CopilotSessions,
}
_TOML_WORDS = {"str": "text in quotes", "int": "a whole number", "float": "a number", "bool": "true or false"}
_TOML_WORDS |= {"object": "a table", "array": "a list"}


def parse_config(text: str) -> Config:
    document = parse_toml(text)
    tables = _table(document.pop("providers", {}), "providers")
    providers = {name: parse_provider(name, table) for name, table in tables.items()}
    search = _parse_search(document.pop("search")) if "search" in document else None
    _convert(document.get("limits", {}), config.Limits, "limits")  # On its own, so that a message lists its keys.
    return replace(_convert(document, Config, ""), providers=providers, search=search)


def parse_provider(provider_id: str, value: object) -> Provider:
    if not is_provider_id(provider_id):
        raise UserError(f"providers: {quoted(provider_id)} cannot be an id. Use letters, digits, '.', '_' and '-'.")
    path = f"providers.{provider_id}"
    table = _table(value, path)
    kind = PROVIDER_TYPES.get(str(table.get("type")))
    if kind is None:
        raise UserError(f"{path}.type: set it to one of {', '.join(PROVIDER_TYPES)}.")
    # Converted on their own first, so that a message can name the model and list the right keys.
    for model, metadata in _table(table.get("modelMetadata", {}), f"{path}.modelMetadata").items():
        _check_metadata(metadata, f"{path}.modelMetadata.{quoted(model)}")
    for key in _SESSION_TABLES.keys() & table.keys():
        _convert(table[key], _SESSION_TABLES[key], f"{path}.{key}")
    if isinstance(table.get("apiKeyCommand"), str):
        raise bad_key_command(path)
    return _checked(_convert(table, kind, path), path)


def _check_metadata(metadata: object, path: str) -> None:
    if isinstance(metadata, dict) and "price" in metadata:
        _convert(metadata["price"], config.Price, f"{path}.price")
    _convert(metadata, ModelMetadata, path)


def _parse_search(value: object) -> SearchService:
    table = _table(value, "search")
    if isinstance(table.get("apiKeyCommand"), str):
        raise bad_key_command("search")
    service = _convert(table, SearchService, "search")
    check_key_source(service.account, "search")
    if (spec := SERVICES.get(service.type)) is None:
        return service
    if not (service.base_url or spec.base_url):
        raise UserError(f"search: baseUrl is missing. Add the address of your {spec.title} server.")
    if spec.is_billed and not (service.api_key_env or service.api_key_file or service.api_key_command):
        raise UserError(f"search: {spec.title} needs a key. Add apiKeyEnv, apiKeyFile or apiKeyCommand.")
    return replace(service, base_url=_url(service.base_url or spec.base_url, "search.baseUrl"))


def _checked(provider: Provider, path: str) -> Provider:
    if isinstance(provider, KeyedProvider):
        check_key_source(provider, path)
        provider = replace(provider, headers=checked_headers(provider.headers, f"{path}.headers"))
    check_extra_bodies(provider, path)
    if isinstance(provider, CodexSubscription):
        provider = replace(provider, issuer=_url(provider.issuer, f"{path}.issuer"))
    if isinstance(provider, KeyedProvider | CodexSubscription):
        url = _url(provider.base_url, f"{path}.baseUrl")
        # Vendors publish these two forms for Anthropic's SDK, which adds the version itself.
        lacks_version = isinstance(provider, AnthropicApi) and (not urlsplit(url).path or url.endswith("/anthropic"))
        provider = replace(provider, base_url=f"{url}/v1" if lacks_version else url)
    return provider


def _url(text: str, path: str) -> str:
    url = text.strip().rstrip("/")
    try:
        parts = urlsplit(url)
        is_plain = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_plain = False
    if "?" in url and path.startswith("providers.") and path.endswith(".baseUrl"):
        advice = 'On an API route, write it as query = { name = "value" }.'
        raise UserError(f"{path}: give the address without its query. {advice}")
    if not is_plain or re.search(r"[^!-~]|[?#@]", url):
        raise UserError(f"{path}: give a plain http:// or https:// address, with no query, space or password.")
    if not _is_host(parts.hostname or ""):
        raise UserError(f"{path}: the host is neither a name nor an IP address such as 127.0.0.1.")
    return url


def _is_host(host: str) -> bool:
    """Return whether a host is an IP address in its usual spelling, or a name whose labels DNS can carry."""
    try:
        ipaddress.ip_address(host)
    except ValueError:
        labels = host.removesuffix(".").split(".")
        return not all(map(str.isdigit, labels)) and all(0 < len(label) < 64 for label in labels)
    return True


def _table(value: object, path: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise UserError(f"{path}: must be a table, written as [{path}].")
    return value


def _convert(value: object, kind: type[T], path: str) -> T:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$")
        key = (path + _with_entry_name(place.removesuffix("`"), value)).lstrip(".")
        raise UserError(f"{key or 'top level'}: {_advice(problem, kind, place)}") from None


def _with_entry_name(place: str, table: Any) -> str:
    """Add the name of the wrong entry to the place of an error.

    msgspec does not say which entry of a table of texts, such as `aliases` or `env`, is wrong.
    """
    if not place.endswith("[...]"):
        return place
    key = place.removesuffix("[...]")
    entries = table[key.lstrip(".")]
    wrong = min(entries, key=lambda name: (isinstance(entries[name], str), entries[name] != ""))
    return f"{key}.{quoted(wrong)}"


def _advice(problem: str, kind: Any, place: str) -> str:
    types = {field.encode_name: field.type for field in fields(kind)}
    if match := re.match(r"Object contains unknown field `(.*)`", problem, re.DOTALL):
        close = difflib.get_close_matches(match[1], types, n=1)
        fix = f"Did you mean {close[0]}?" if close else f"The keys here are {', '.join(types)}."
        if kind is ModelMetadata and match[1][:1].isdigit():
            fix = "Put a model's name in quotes if it has a dot."
        return f"unknown key {quoted(match[1])}. {fix}"
    if match := re.match(r"Object missing required field `(.*)`", problem):
        return f"{match[1]} is missing. Add it."
    if problem.startswith("Invalid enum value"):
        choices = _choices(types[re.split(r"[.[]", place)[1].strip("`")])
        return f"set it to {'one of ' if choices[1:] else ''}{', '.join(choices)}."
    if problem == "Expected `str` of length >= 1":
        return "is empty. Fill it in, or remove it."
    wanted = re.sub(r"`(\w+)(?: \| null)?`", lambda match: _TOML_WORDS.get(match[1], match[1]), problem)
    return f"{wanted[0].lower()}{wanted[1:]}. Correct the value."


def _choices(annotation: object) -> list[str]:
    if isinstance(annotation, str | int):
        return [str(annotation)]
    return [choice for argument in get_args(annotation) for choice in _choices(argument)]
