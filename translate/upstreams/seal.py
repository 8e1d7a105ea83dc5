"""Opaque reasoning state, on its way through the caller and back.

It travels in a reasoning item's `encrypted_content` as `gw1.ROUTE.SCOPE.STATE`. SCOPE is a hash of the
endpoint and the account, and STATE is base64url JSON. Nothing is encrypted: the tag only keeps the state
from reaching an upstream that would refuse it. These strings live on in users' chats, so every later
version has to read this one.
"""

from typing import TypeVar

import msgspec
import pybase64

from translate.core import jsontext

T = TypeVar("T")

VERSION = "gw1"


class Seal:
    """Tags reasoning state with its route, base URL and account, so that it goes back only to where it came from."""

    def __init__(self, route: str, endpoint: str, account: str) -> None:
        self._tag = f"{VERSION}.{route}.{jsontext.digest((endpoint, account))}."

    def wrap(self, state: object) -> str:
        return self._tag + pybase64.urlsafe_b64encode(jsontext.encode(state)).decode()

    def unwrap(self, sealed: str | None, decoder: "msgspec.json.Decoder[T]") -> T | None:
        """Return the state inside a sealed string, or None if it is foreign or damaged."""
        if sealed is None or not sealed.startswith(self._tag):
            return None
        try:
            return decoder.decode(pybase64.urlsafe_b64decode(sealed[len(self._tag) :]))
        except (ValueError, *jsontext.UNREADABLE):
            return None
