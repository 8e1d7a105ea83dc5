"""JSON-RPC as the Copilot CLI speaks it: each message follows a `Content-Length` header."""

import functools
import re
from collections.abc import Callable
from typing import Any, TypeVar

import msgspec
from msgspec import Raw, Struct

from translate.core import jsontext
from translate.core.jsontext import Json
from translate.upstreams.copilot import PROGRAM
from translate.upstreams.sessions import refusals

T = TypeVar("T")

METHOD_NOT_FOUND = -32601
_NOTHING = Raw(b"{}")
_LONGEST_HEADER = 1024
_CONTENT_LENGTH = re.compile(rb"^content-length: *(\d{1,10})\r?$", re.IGNORECASE | re.MULTILINE)


class Request(Struct, frozen=True):
    """A call of one of the CLI's methods."""

    method: str
    params: Json = {}


class SessionEvent(Struct, frozen=True):
    """An event of a session."""

    type: str
    data: Raw = _NOTHING  # It stays undecoded: most events are of no interest, and some repeat the whole history.


class _Params(Struct, frozen=True):
    event: SessionEvent | None = None


class _Error(Struct, frozen=True):
    """The error in a reply."""

    message: str = ""  # It can quote a whole upstream body, so it is matched but never shown.


class _Outcome(Struct, frozen=True):
    success: bool = True
    deferred: bool = False


class Message(Struct, frozen=True):
    """Any message from the CLI. A reply has an `id`, a notification a `method`, and a request to the host both."""

    id: int | str | None = None
    method: str | None = None
    params: _Params | None = None
    result: Raw = _NOTHING
    error: _Error | None = None

    @property
    def event(self) -> SessionEvent | None:
        return self.params.event if self.params and self.method == "session.event" else None

    @property
    def asks_the_host(self) -> bool:
        return self.id is not None and self.method is not None


_message = msgspec.json.Decoder(Message)
_decoder: Callable[[Any], "msgspec.json.Decoder[Any]"] = functools.cache(msgspec.json.Decoder)


class Frames:
    """Cuts the CLI's output into messages, wherever its chunks happen to end."""

    def __init__(self) -> None:
        self._buffer = bytearray()

    def feed(self, chunk: bytes) -> None:
        self._buffer += chunk

    def next(self) -> Message | None:
        """Return the next message, or None until a whole one has arrived."""
        header_end = self._buffer.find(b"\r\n\r\n", 0, _LONGEST_HEADER)
        if header_end < 0 and len(self._buffer) < _LONGEST_HEADER:
            return None
        length = _CONTENT_LENGTH.search(self._buffer, 0, max(header_end, 0))
        if length is None:
            raise refusals.unreadable(PROGRAM)
        start = header_end + 4
        end = start + int(length[1])
        if len(self._buffer) < end:
            return None
        body = self._buffer[start:end]
        del self._buffer[:end]
        try:
            return jsontext.decode(_message, body)
        except jsontext.UNREADABLE:
            raise refusals.unreadable(PROGRAM) from None


def decode(raw: Raw, shape: type[T]) -> T:
    """Read a result, or an event's data."""
    try:
        value: T = jsontext.decode(_decoder(shape), bytes(raw))
    except jsontext.UNREADABLE:
        raise refusals.unreadable(PROGRAM) from None
    return value


def confirms(reply: Message) -> bool:
    """Return whether a reply shows that its request took effect.

    A result for a call that no longer waits, or a switch that was only queued, is no error to the CLI.
    """
    outcome = decode(reply.result, _Outcome)
    return reply.error is None and outcome.success and not outcome.deferred


def encode(number: int, request: Request) -> bytes:
    return _framed({"id": number, "method": request.method, "params": request.params})


def decline(asked: Message) -> bytes:
    return _framed({"id": asked.id, "error": {"code": METHOD_NOT_FOUND, "message": "Method not found"}})


def _framed(message: Json) -> bytes:
    body = jsontext.encode({"jsonrpc": "2.0", **message})
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)
