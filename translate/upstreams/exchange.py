"""What an HTTP route hands to the transport, and what it gets back."""

from collections.abc import Callable, Generator, Mapping
from typing import Any

from msgspec import Struct

from translate.core.events import Reader
from translate.core.failures import Failure
from translate.core.models import Models
from translate.core.toolbox import Toolbox
from translate.stages.classify import UpstreamError, classify


class Access(Struct, frozen=True):
    """`token` is an API key or an access token. `account` stays the same when a token is renewed."""

    token: str | None = None
    account: str = ""

    def __repr__(self) -> str:
        return "Access(...)"

    @property
    def bearer(self) -> dict[str, str]:
        return {"authorization": f"Bearer {self.token}"} if self.token else {}


def _no_headers(_: Mapping[str, str]) -> dict[str, str]:
    return {}


class Exchange(Struct, frozen=True):
    """One inference: the POST to make, and how to understand its answer.

    `worded_format` says that JSON was asked for in words. `relay` picks the response headers for the caller.
    """

    url: str
    headers: dict[str, str]
    body: bytes
    reader: Reader
    toolbox: Toolbox | None
    worded_format: bool = False
    classify: Callable[[UpstreamError], Failure] = classify
    relay: Callable[[Mapping[str, str]], dict[str, str]] = _no_headers


class Get(Struct, frozen=True):
    """The answer to an optional request is None if it fails."""

    url: str
    headers: dict[str, str]
    optional: bool = False


Discovery = Generator[Get, Any, Models]
"""Yields each request, is sent its decoded JSON, and returns the models."""
