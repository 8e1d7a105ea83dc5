"""Which key or login an HTTP provider uses, and whether what was found there can be a key."""

import re
from typing import assert_never
from urllib.parse import quote

from msgspec import Struct

from translate.core import jsontext
from translate.core.config import CodexSubscription, HttpProvider, KeyedProvider
from translate.core.failures import Code, Failure


class Access(Struct, frozen=True):
    """The secret that a request is sent with, and the account that it belongs to."""

    token: str | None = None  # An API key or an access token.
    account: str = ""  # It stays the same when a token is renewed.

    def __repr__(self) -> str:
        return "Access(...)"

    @property
    def bearer(self) -> dict[str, str]:
        return {"authorization": f"Bearer {self.token}"} if self.token else {}


class KeyFile(Struct, frozen=True):
    """A file that contains an API key."""

    path: str


class KeyVariable(Struct, frozen=True):
    """An environment variable that contains an API key."""

    name: str


class KeyCommand(Struct, frozen=True):
    """A program that prints an API key, with its arguments."""

    argv: tuple[str, ...]

    @property
    def account(self) -> str:
        """The command stands for the account, so that sealed reasoning outlives each of its keys."""
        return jsontext.digest(self.argv)


class PlanLogin(Struct, frozen=True):
    """A stored ChatGPT login from this issuer."""

    issuer: str


Key = KeyFile | KeyVariable | KeyCommand


def credential_of(provider: HttpProvider) -> Key | PlanLogin | None:
    """Return where the provider's secret is kept, or None for a server that needs none."""
    match provider:
        case KeyedProvider():
            return key_of(provider)
        case CodexSubscription():
            return PlanLogin(provider.issuer)
        case _:
            assert_never(provider)


def key_of(provider: KeyedProvider) -> Key | None:
    if provider.api_key_command:
        return KeyCommand(provider.api_key_command)
    if provider.api_key_file:
        return KeyFile(provider.api_key_file)
    return KeyVariable(provider.api_key_env) if provider.api_key_env else None


def access_by_key(text: str, source: Key) -> Access:
    """Check the text that was read from a key's file or variable, or that its command printed."""
    if isinstance(source, KeyCommand):
        return _access_by_command(text.strip(), source)
    key, place = text.strip(), f"${source.name}" if isinstance(source, KeyVariable) else "the apiKeyFile"
    if not key:
        advice = "Set it where the gateway starts, or store the key with `gateway add`."
        raise Failure(Code.LOGIN_REQUIRED, f"There is no API key in {place}. {advice}")
    if not is_one_key(key):
        advice = "Leave only the key, on one line."
        raise Failure(Code.LOGIN_REQUIRED, f"There is more than an API key in {place}. {advice}")
    return Access(key, key)


def _access_by_command(key: str, command: KeyCommand) -> Access:
    if not (key and is_one_key(key)):
        printed = "more than an API key" if key else "nothing"
        raise Failure(Code.LOGIN_REQUIRED, f"The apiKeyCommand printed {printed}. Make it print only the key.")
    return Access(key, command.account)


def is_one_key(text: str) -> bool:
    return text.isascii() and text.isprintable() and " " not in text


def secrets_of(provider: HttpProvider, access: Access) -> list[str]:
    """Return every text that must not be shown about a request to this provider.

    The longest comes first, so that masking one that is part of another leaves no remainder.
    """
    secrets = {access.token or ""}
    if isinstance(provider, KeyedProvider):
        for value in provider.headers.values():
            secrets |= {value, re.sub(r"(?i)^(bearer|basic|token) +", "", value)}  # An error may quote either.
        for value in provider.query.values():
            secrets |= {value, quote(value, safe="")}
    return sorted(filter(None, secrets), key=lambda secret: (-len(secret), secret))
