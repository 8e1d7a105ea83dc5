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
    event: StreamEvent


class Window(Struct, rename="camel"):
    utilization: float | None = None
    resets_at: float | None = None


class LimitInfo(Window, rename="camel"):
    status: str | None = None
    rate_limit_type: str | None = None
    is_using_overage: bool = False
    unified_windows: dict[str, Window | None] | None = None


class ErrorFacts(Struct):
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
    subtype: str = ""
    status: Any = None
    tools: Any = None


class RateLimit(Struct, tag="rate_limit_event"):
    rate_limit_info: LimitInfo


class ModelUsage(Struct, rename="camel"):
    context_window: int | None = None


class TurnResult(Struct, tag="result"):
    """`result` may quote the upstream, and is for matching only."""

    subtype: str = ""
    is_error: bool = False
    result: str | None = None
    errors: list[Any] | None = None
    terminal_reason: str | None = None
    api_error: str | None = None
    api_error_type: str | None = None
    api_error_status: int | None = None
    fast_mode_state: str | None = None
    usage: Counts | None = None
    model_usage: dict[str, ModelUsage] = field(default_factory=dict, name="modelUsage")


class ControlRequest(Struct, tag="control_request"):
    request_id: str
    request: Json


class Outcome(Struct):
    subtype: str
    request_id: str = ""
    response: Raw = Raw(b"{}")


class ControlResponse(Struct, tag="control_response"):
    response: Outcome


Line = Stream | Assistant | User | System | RateLimit | TurnResult | ControlRequest | ControlResponse

_line = msgspec.json.Decoder(Line)
_ESSENTIAL = [shape.__struct_config__.tag for shape in get_args(Line) if shape not in (System, RateLimit)]


class Lines:
    """Cuts the CLI's output into lines, wherever its chunks happen to end."""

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
        """Return None until a line of a known type has arrived."""
        while self._whole:
            data = self._whole.popleft()
            try:
                line: Line = jsontext.decode(_line, data)
            except jsontext.UNREADABLE:
                if (jsontext.parse_object(data) or {}).get("type") in _ESSENTIAL:
                    raise refusals.unreadable(PROGRAM) from None
            else:
                return line
        return None


def user(content: object, unique_id: str) -> bytes:
    """Without `client_composed` the CLI would read the file behind an @path and run a /command."""
    message = {"role": "user", "content": content}
    return _encoded({"type": "user", "uuid": unique_id, "client_composed": True, "message": message})


def control_request(request_id: str, request: Json) -> bytes:
    return _encoded({"type": "control_request", "request_id": request_id, "request": request})


def control_response(request_id: str, response: Json | None) -> bytes:
    """None declines the request."""
    outcome = {"subtype": "success", "response": response} if response else {"subtype": "error", "error": "Declined"}
    return _encoded({"type": "control_response", "response": {"request_id": request_id, **outcome}})


def _encoded(line: Json) -> bytes:
    return jsontext.encode(line) + b"\n"
