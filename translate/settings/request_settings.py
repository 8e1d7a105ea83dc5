"""Checks the settings that go into an API route's requests. No message shows a value, as it may be a secret."""

import math
import re
from collections.abc import Mapping

from translate.core.config import KeyedProvider, Provider
from translate.core.jsontext import Json
from translate.core.quoting import quoted
from translate.core.user_error import UserError

_is_header_name = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+").fullmatch

# These say where a message goes and how its bytes are framed, so another value would break the exchange.
_OWN_HEADERS = {"host", "content-length", "transfer-encoding", "connection", "content-encoding", "accept-encoding"}

_OWN_FIELDS = {
    "model": "the model",
    "stream": "streaming",
    "tools": "the tools",
    **dict.fromkeys(("messages", "input", "system", "instructions"), "the history"),
    **dict.fromkeys(("previous_response_id", "conversation"), "the history"),
}


def check_key_source(provider: KeyedProvider, path: str) -> None:
    command = provider.api_key_command
    sources = {"apiKeyEnv": provider.api_key_env, "apiKeyFile": provider.api_key_file, "apiKeyCommand": command}
    given = [name for name, value in sources.items() if value is not None]
    if len(given) > 1:
        raise UserError(f"{path}: has both {given[0]} and {given[1]}. Remove one.")
    if not re.fullmatch(r"[A-Za-z_]\w*", provider.api_key_env or "unset"):
        raise UserError(f"{path}.apiKeyEnv: give the name of an environment variable, with no $ and not the key.")
    if command is not None and (not command or not command[0] or "\0" in "".join(command)):
        raise bad_key_command(path)


def bad_key_command(path: str) -> UserError:
    example = '["gcloud", "auth", "print-access-token"]'
    return UserError(f"{path}.apiKeyCommand: give a list of the program and its arguments, such as {example}.")


def checked_headers(headers: Mapping[str, str], path: str) -> dict[str, str]:
    """Return the headers with their names in lower case, and their values without surrounding spaces."""
    checked: dict[str, str] = {}
    for name, value in headers.items():
        if not _is_header_name(name):  # It is not shown, as it may be a whole header that was pasted.
            raise UserError(f'{path}: a name has a space, a colon or the like. Write each as Name = "value".')
        place = f"{path}.{quoted(name)}"
        if name.lower() in _OWN_HEADERS:
            raise UserError(f"{place}: the gateway sets this header itself. Remove it.")
        if name.lower() in checked:
            raise UserError(f"{place}: is given twice, as case does not count in a header's name. Remove one.")
        if not (value.isascii() and value.isprintable()):
            raise UserError(f"{place}: has a line break or a character that is not plain ASCII. Retype the value.")
        checked[name.lower()] = value.strip()
    return checked


def check_extra_bodies(provider: Provider, path: str) -> None:
    if isinstance(provider, KeyedProvider):
        _check_extra_body(provider.extra_body, f"{path}.extraBody")
    for model, metadata in provider.model_metadata.items():
        place = f"{path}.modelMetadata.{quoted(model)}.extraBody"
        if metadata.extra_body and not isinstance(provider, KeyedProvider):
            raise UserError(f"{place}: the {provider.route} route takes no extra fields. Remove it.")
        _check_extra_body(metadata.extra_body or {}, place)


def _check_extra_body(fields: Json, path: str) -> None:
    for name in fields:
        if name in _OWN_FIELDS:
            raise UserError(f"{path}.{quoted(name)}: the gateway itself sets {_OWN_FIELDS[name]}. Remove it.")
    _check_json(fields, path)


def _check_json(value: object, path: str) -> None:
    """Refuse the values that TOML has and JSON lacks."""
    match value:
        case dict():
            for name, inner in value.items():
                _check_json(inner, f"{path}.{quoted(name)}")
        case list():
            for index, inner in enumerate(value):
                _check_json(inner, f"{path}[{index}]")
        case float() if not math.isfinite(value):
            raise UserError(f"{path}: JSON has no nan or inf. Give an ordinary number.")
        case str() | int() | float():
            pass
        case _:
            raise UserError(f"{path}: JSON has no dates or times. Put the value in quotes.")
