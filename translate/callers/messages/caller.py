"""The Messages API as the pipeline sees it."""

from collections.abc import Mapping

from translate.callers.messages import errors
from translate.callers.messages.decode import decode_request
from translate.callers.messages.request import read_conversation, read_stop_sequences
from translate.callers.messages.stop_sequences import StopFinder
from translate.callers.messages.thread import is_claude_code, read_thread
from translate.callers.messages.writer import MessagesWriter
from translate.callers.protocol import Envelope, Manners
from translate.core.conversation import Conversation
from translate.core.failures import Failure
from translate.core.limits import PlanReport
from translate.core.turn import Target, Thread, Turn
from translate.wire import messages as wire
from translate.wire.http import HttpResponse

_NO_REQUEST = wire.Request("", [])


class MessagesCaller:
    """One request to POST /v1/messages. See `translate.callers.protocol.Caller`."""

    manners = Manners("messages", prefers_http_errors=True, reports_output_limit=True)

    def __init__(self, headers: Mapping[str, str]) -> None:
        self._headers = headers
        self._request = _NO_REQUEST
        self._stop_sequences: tuple[str, ...] = ()

    def decode(self, body: bytes | bytearray) -> Envelope:
        self._request = request = decode_request(body)
        self._stop_sequences = read_stop_sequences(request)
        return Envelope(request.model, bool(request.stream), read_thread(self._headers, request))

    def writer(self, unique_id: str, now: int) -> MessagesWriter:
        """The answer names the model as the request did. Claude Code would otherwise drop its thinking on a resume."""
        stops = StopFinder(self._stop_sequences) if self._stop_sequences else None
        return MessagesWriter(f"msg_{unique_id}", self._request.model, stops)

    def conversation(self, target: Target) -> Conversation:
        request, self._request = self._request, _NO_REQUEST  # It would keep a second copy of each text in memory.
        return read_conversation(request, target, merges_prompts=is_claude_code(self._headers))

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
