"""Which key or login an HTTP provider uses, and whether what was found there can be a key."""

from typing import assert_never

from msgspec import Struct

from translate.core.config import CodexSubscription, HttpProvider, KeyedProvider
from translate.core.failures import Code, Failure


class Access(Struct, frozen=True):
    """`token` is an API key or an access token. `account` stays the same when a token is renewed."""

    token: str | None = None
    account: str = ""

    def __repr__(self) -> str:
        return "Access(...)"

    @property
    def bearer(self) -> dict[str, str]:
        return {"authorization": f"Bearer {self.token}"} if self.token else {}


class KeyFile(Struct, frozen=True):
    path: str


class KeyVariable(Struct, frozen=True):
    name: str


class PlanLogin(Struct, frozen=True):
    issuer: str


Key = KeyFile | KeyVariable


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
    if provider.api_key_file:
        return KeyFile(provider.api_key_file)
    return KeyVariable(provider.api_key_env) if provider.api_key_env else None


def access_by_key(text: str, source: Key) -> Access:
    """Check the text that was read from a key's file or variable."""
    key, place = text.strip(), f"${source.name}" if isinstance(source, KeyVariable) else "the apiKeyFile"
    if not key:
        advice = "Set it where the gateway starts, or store the key with `gateway add`."
        raise Failure(Code.LOGIN_REQUIRED, f"There is no API key in {place}. {advice}")
    if not is_one_key(key):
        advice = "Leave only the key, on one line."
        raise Failure(Code.LOGIN_REQUIRED, f"There is more than an API key in {place}. {advice}")
    return Access(key, key)


def is_one_key(text: str) -> bool:
    return text.isascii() and text.isprintable() and " " not in text
