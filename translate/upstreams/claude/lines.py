"""The CLI's protocol: one JSON object on each line, in both directions."""

import collections
from typing import Any, get_args

import msgspec
from msgspec import Raw, Struct, field

from translate.core import jsontext
from translate.core.jsontext import Json
from translate.upstreams.anthropic.stream import Counts, StreamEvent
from translate.upstreams.claude import PROGRAM
from translate.upstreams.sessions import refusals


class Stream(Struct, tag="stream_event", gc=False):
    """An event of the Messages stream, passed on by the CLI."""

    event: StreamEvent


class LimitPeriod(Struct, rename="camel"):
    """How much of one limit period is used, and when it resets."""

    utilization: float | None = None
    resets_at: float | None = None


class LimitInfo(LimitPeriod, rename="camel"):
    """The CLI's report on the plan's limits."""

    status: str | None = None
    rate_limit_type: str | None = None
    is_using_overage: bool = False
    unified_windows: dict[str, LimitPeriod | None] | None = None


class ErrorFacts(Struct):
    """The details that come with an API error."""

    rate_limit_info: LimitInfo | None = None


class Assistant(Struct, tag="assistant"):
    """Repeats a block that has ended, or reports an error."""

    aborted: bool = False
    error: str | None = None
    api_error: str | None = None
    api_error_type: str | None = None
    api_error_status: int | None = None
    api_error_params: ErrorFacts | None = None


class User(Struct, tag="user"):
    """Input that the CLI has added to the history. A synthetic one announces an inference of its own."""

    is_synthetic: bool = field(default=False, name="isSynthetic")


class System(Struct, tag="system"):
    """A notice about the CLI's own state, such as its start or a retry."""

    subtype: str = ""
    status: Any = None
    tools: Any = None


class RateLimit(Struct, tag="rate_limit_event"):
    """A line that reports the plan's limits."""

    rate_limit_info: LimitInfo


class ModelUsage(Struct, rename="camel"):
    """What a turn's result reports about one model."""

    context_window: int | None = None


class TurnResult(Struct, tag="result"):
    """The line that ends a turn, in success or in an error."""

    subtype: str = ""
    is_error: bool = False
    result: str | None = None  # It may quote the upstream, so it is matched but never shown.
    errors: list[Any] | None = None
    terminal_reason: str | None = None
    api_error: str | None = None
    api_error_type: str | None = None
    api_error_status: int | None = None
    fast_mode_state: str | None = None
    usage: Counts | None = None
    model_usage: dict[str, ModelUsage] = field(default_factory=dict, name="modelUsage")


class ControlRequest(Struct, tag="control_request"):
    """A request from the CLI to the gateway, such as a tool call."""

    request_id: str
    request: Json


class Outcome(Struct):
    """The CLI's answer to one of the gateway's control requests."""

    subtype: str
    request_id: str = ""
    response: Raw = Raw(b"{}")


class ControlResponse(Struct, tag="control_response"):
    """The line that carries an `Outcome`."""

    response: Outcome


Line = Stream | Assistant | User | System | RateLimit | TurnResult | ControlRequest | ControlResponse


class Lines:
    """Cuts the CLI's output into lines, wherever its chunks happen to end."""

    _decoder: msgspec.json.Decoder[Any] = msgspec.json.Decoder(Line)
    # The types of line that may not be skipped when they cannot be read.
    _essential = tuple(shape.__struct_config__.tag for shape in get_args(Line) if shape not in (System, RateLimit))

    def __init__(self) -> None:
        self._whole: collections.deque[bytes] = collections.deque()
        self._pieces: list[bytes] = []

    def feed(self, chunk: bytes) -> None:
        *whole, rest = chunk.split(b"\n")
        if whole:
            whole[0], self._pieces = b"".join((*self._pieces, whole[0])), []
            self._whole += whole
        self._pieces.append(rest)

    def next(self) -> Line | None:
        """Return the next line of a known type, or None until one has arrived."""
        while self._whole:
            data = self._whole.popleft()
            try:
                line: Line = jsontext.decode(self._decoder, data)
            except jsontext.UNREADABLE:
                if (jsontext.parse_object(data) or {}).get("type") in self._essential:
                    raise refusals.unreadable(PROGRAM) from None
            else:
                return line
        return None


def user(content: object, unique_id: str) -> bytes:
    """Encode a user message.

    Without `client_composed` the CLI would read the file behind an @path and run a /command.
    """
    message = {"role": "user", "content": content}
    return _encoded({"type": "user", "uuid": unique_id, "client_composed": True, "message": message})


def control_request(request_id: str, request: Json) -> bytes:
    return _encoded({"type": "control_request", "request_id": request_id, "request": request})


def control_response(request_id: str, response: Json | None) -> bytes:
    """Encode the answer to a control request. A `response` of None declines it."""
    outcome = {"subtype": "success", "response": response} if response else {"subtype": "error", "error": "Declined"}
    return _encoded({"type": "control_response", "response": {"request_id": request_id, **outcome}})


def _encoded(line: Json) -> bytes:
    return jsontext.encode(line) + b"\n"
