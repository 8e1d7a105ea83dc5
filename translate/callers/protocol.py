"""All that the pipeline knows of a caller's protocol. Each folder beside this file implements it for one protocol."""

from typing import Protocol

from msgspec import Struct

from translate.core.conversation import Call, Conversation
from translate.core.events import Finished, Usage
from translate.core.failures import Failure
from translate.core.jsontext import Json
from translate.core.limits import PlanReport
from translate.core.turn import Api, Target, Thread, Turn
from translate.wire.http import HttpResponse


class Manners(Struct, frozen=True):
    """The ways in which the pipeline treats callers of one protocol differently."""

    api: Api
    prefers_http_errors: bool = False  # A failure is an HTTP error for as long as the stream has not begun.
    reports_output_limit: bool = False  # An answer that reaches the output limit ends there, and is no failure.


class Envelope(Struct, frozen=True):
    """What must be known of a request before it can be routed, or answered in the form that it asked for."""

    model: str
    streams: bool
    thread: Thread = Thread()
    problem: Failure | None = None  # The rest of the request has the wrong shape.


class Writer(Protocol):
    """Writes one answer in a caller's protocol. Only one item is open at a time."""

    @property
    def open_type(self) -> str | None:
        """The kind of the open item: "message", "reasoning" or None."""

    def take(self) -> bytes:
        """Return the stream's frames that were written since the last call."""

    def whole(self) -> bytes:
        """Return the finished answer as one body, for a caller that does not stream."""

    def heartbeat(self) -> None: ...
    def open_message(self, fields: Json) -> None: ...
    def delta(self, text: str) -> None: ...
    def close_message(self, fields: Json, annotations: list[Json]) -> str: ...
    def open_reasoning(self) -> None: ...
    def reasoning_delta(self, text: str) -> None: ...
    def close_summary_part(self) -> None: ...
    def close_reasoning(self, sealed: str | None) -> None: ...
    def call(self, call: Call, fields: Json) -> None: ...
    def hosted(self, item: Json) -> None: ...
    def complete(self, finished: Finished, usage: Usage, now: int) -> None: ...
    def fail(self, failure: Failure) -> None: ...


class Caller(Protocol):
    """One request in a caller's protocol. `decode` comes first, and `conversation` is called at most once."""

    manners: Manners

    def decode(self, body: bytes | bytearray) -> Envelope:
        """Raise a Failure if the body cannot be read at all."""

    def writer(self, unique_id: str, now: int) -> Writer: ...

    def conversation(self, target: Target) -> Conversation:
        """Read the request's items, tools and options."""

    def response_headers(self, plan: PlanReport | None) -> dict[str, str]: ...

    def with_advice(self, failure: Failure, thread: Thread) -> Failure:
        """Add what the user must do in this caller to get past the failure, if that is not plain."""

    def http_error(self, failure: Failure) -> HttpResponse: ...

    def size_that_compacts(self, turn: Turn, failure: Failure) -> int | None:
        """Return a context size to report in place of this failure, if that is what makes the caller compact."""

    def note_completed(self, turn: Turn) -> None: ...
