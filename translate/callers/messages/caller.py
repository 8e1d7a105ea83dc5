"""The Messages API as the pipeline sees it."""

from collections.abc import Mapping

from msgspec.structs import replace

from translate.callers.messages import errors
from translate.callers.messages.decode import decode_request
from translate.callers.messages.request import read_conversation, read_stop_sequences
from translate.callers.messages.stop_sequences import StopFinder
from translate.callers.messages.thread import is_claude_code, read_thread
from translate.callers.messages.writer import MessagesWriter
from translate.callers.protocol import Envelope, Manners
from translate.core import failures
from translate.core.conversation import Conversation, Original
from translate.core.failures import Failure
from translate.core.limits import PlanReport
from translate.core.turn import Target, Thread, Turn
from translate.profiles.messages_hosts import host_of
from translate.wire import messages as wire
from translate.wire.http import HttpResponse

_NO_REQUEST = wire.Request("", [])
_PROTOCOL_HEADERS = ("anthropic-version", "anthropic-beta")


class MessagesCaller:
    """One request to POST /v1/messages. See `translate.callers.protocol.Caller`."""

    manners = Manners("messages", prefers_http_errors=True, reports_output_limit=True)
    _writer: MessagesWriter

    def __init__(self, headers: Mapping[str, str]) -> None:
        self._headers = headers
        self._request = _NO_REQUEST
        self._body: bytes | bytearray = b""
        self._stop_sequences: tuple[str, ...] = ()

    def decode(self, body: bytes | bytearray) -> Envelope:
        self._request = request = decode_request(body)
        self._body = body
        self._stop_sequences = read_stop_sequences(request)
        return Envelope(request.model, bool(request.stream), read_thread(self._headers, request))

    def writer(self, unique_id: str, now: int) -> MessagesWriter:
        """The answer names the model as the request did. Claude Code would otherwise drop its thinking on a resume."""
        stops = StopFinder(self._stop_sequences) if self._stop_sequences else None
        self._writer = MessagesWriter(f"msg_{unique_id}", self._request.model, stops)
        return self._writer

    def conversation(self, target: Target) -> Conversation:
        request, self._request = self._request, _NO_REQUEST  # It would keep a second copy of each text in memory.
        body, self._body = self._body, b""
        conversation = read_conversation(request, target, merges_prompts=is_claude_code(self._headers))
        if host_of(target) is None:
            return conversation
        self._writer.relay()
        return replace(conversation, original=Original(body, _protocol_headers(self._headers)))

    def response_headers(self, plan: PlanReport | None) -> dict[str, str]:
        return {}

    def with_advice(self, failure: Failure, thread: Thread) -> Failure:
        return failure

    def http_error(self, failure: Failure) -> HttpResponse:
        return errors.http_error(failure, for_claude_code=is_claude_code(self._headers))

    def size_that_compacts(self, turn: Turn, failure: Failure) -> int | None:
        """Claude Code compacts on the error itself."""
        return None

    def note_completed(self, turn: Turn) -> None:
        """Nothing is kept between requests."""


def _protocol_headers(headers: Mapping[str, str]) -> dict[str, str]:
    kept = {name: headers[name] for name in _PROTOCOL_HEADERS if headers.get(name)}
    for name, value in kept.items():
        if not (value.isascii() and value.isprintable()):
            raise failures.invalid(f"The header `{name}` takes only printable ASCII.")
    return kept
