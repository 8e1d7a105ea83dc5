"""A reply of the token endpoint. Each field is read on its own, so that a bad one cannot hide a new refresh token."""

import re
from datetime import UTC, datetime
from typing import Any

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from translate.core import jsontext
from translate.upstreams.login.stored import StoredLogin

TOKEN_PATH = "/api/accounts/oauth/token"
RESOURCE = "https://api.openai.com/v1"

KNOWN_ERRORS = (
    "invalid_grant",
    "invalid_refresh_token",
    "token_expired",
    "refresh_token_expired",
    "refresh_token_invalidated",
    "refresh_token_reused",
    "invalid_client",
    "temporarily_unavailable",
)

_fits_a_header = re.compile(r"[!-~]+").fullmatch
_fields = msgspec.json.Decoder(dict[str, Raw])
_UNREADABLE_VALUE = object()


class Grant(Struct, frozen=True):
    """A well-formed access token, with its lifetime and scopes."""

    access_token: str
    expires_at: float
    earliest_refresh_at: float | None
    scopes: tuple[str, ...] | None  # It is None when the reply leaves them as they were.

    def apply(self, login: StoredLogin) -> StoredLogin:
        return replace(
            login,
            access_token=self.access_token,
            expires_at=self.expires_at,
            earliest_refresh_at=self.earliest_refresh_at,
            scopes=login.scopes if self.scopes is None else self.scopes,
        )


class TokenReply(Struct, frozen=True):
    """The usable fields of a reply of the token endpoint."""

    grant: Grant | None
    refresh_token: str | None
    id_token: str | None
    error: str | None  # One of the known codes, or "other".


def read_token_reply(status: int, body: bytes, now: float) -> TokenReply:
    try:
        fields = {name: _value(raw) for name, raw in jsontext.decode(_fields, body).items()}
    except jsontext.UNREADABLE:
        fields = {}
    return TokenReply(
        grant=_grant(fields, now) if 200 <= status < 300 else None,
        refresh_token=_text(fields.get("refresh_token")),
        id_token=_text(fields.get("id_token")),
        error=_error_code(fields.get("error")),
    )


def _grant(fields: dict[str, Any], now: float) -> Grant | None:
    token, lifetime, scope = _text(fields.get("access_token")), _number(fields.get("expires_in")), fields.get("scope")
    is_bearer = str(fields.get("token_type")).lower() == "bearer"
    if not (token and _fits_a_header(token) and is_bearer and lifetime > 0 and isinstance(scope, str | None)):
        return None
    scopes = None if scope is None else tuple(scope.split())
    return Grant(token, now + lifetime, _moment(fields.get("earliest_refresh_at")), scopes)


def _error_code(error: object) -> str | None:
    code = _text(error.get("code") if isinstance(error, dict) else error)
    return code if code is None or code in KNOWN_ERRORS else "other"


def _moment(value: object) -> float | None:
    """Return a time as Unix seconds. The issuer may give those or ISO 8601."""
    if not isinstance(value, str):
        return _number(value) or None
    try:
        moment = datetime.fromisoformat(value)
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _value(raw: Raw) -> object:
    try:
        return msgspec.json.decode(raw)
    except jsontext.UNREADABLE:
        return _UNREADABLE_VALUE


def _text(value: object) -> str | None:
    return value if isinstance(value, str) and value else None


def _number(value: object) -> float:
    try:
        return msgspec.convert(value, float)
    except msgspec.ValidationError:
        return 0
