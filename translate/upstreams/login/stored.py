"""The credential file, and what its content allows."""

from typing import Literal

import msgspec
from msgspec import Struct

from translate.core import jsontext

PLAN_SCOPES = ("resource.invoke", "chatgpt.tokens.use.direct")
REFRESH_MARGIN_SECONDS = 120


class StoredLogin(Struct, frozen=True, kw_only=True):
    """The content of the credential file. Times are Unix seconds.

    The client id and its user outlast the tokens, because a new id would register the gateway a second time.
    """

    version: Literal[1] = 1
    issuer: str
    client_id: str
    subject: str | None = None
    access_token: str | None = None
    refresh_token: str | None = None
    scopes: tuple[str, ...] = ()
    expires_at: float = 0
    earliest_refresh_at: float | None = None

    def __repr__(self) -> str:
        return f"StoredLogin(issuer={self.issuer!r}, client_id={self.client_id!r})"

    @property
    def covers_plan(self) -> bool:
        return all(scope in self.scopes for scope in PLAN_SCOPES)

    @property
    def account(self) -> str:
        """An id that stays the same for one user and client, however often the token changes."""
        return jsontext.digest([self.issuer, self.client_id, self.subject])

    def refresh_is_due(self, now: float) -> bool:
        if not self.access_token or now >= self.expires_at:
            return True
        is_allowed = self.earliest_refresh_at is None or now >= self.earliest_refresh_at
        return is_allowed and now >= self.expires_at - REFRESH_MARGIN_SECONDS

    def is_usable(self, now: float) -> bool:
        return self.covers_plan and bool(self.refresh_token or not self.refresh_is_due(now))

    def signed_out(self) -> "StoredLogin":
        return StoredLogin(issuer=self.issuer, client_id=self.client_id, subject=self.subject)


_decoder = msgspec.json.Decoder(StoredLogin)


def parse_login(data: bytes, issuer: str) -> StoredLogin | None:
    """Return the login in a credential file, or None if it is unreadable.

    Another issuer's login counts as none, so that a change of settings cannot send its tokens elsewhere.
    """
    try:
        login = _decoder.decode(data)
    except jsontext.UNREADABLE:
        return None
    return login if login.issuer == issuer else None


def encode_login(login: StoredLogin) -> bytes:
    return msgspec.json.format(jsontext.encode(login)) + b"\n"
