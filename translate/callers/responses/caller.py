"""The Responses API as the pipeline sees it."""

from collections.abc import Mapping

from translate.callers.protocol import Envelope, Manners
from translate.callers.responses import bodies
from translate.callers.responses.compactions import with_way_out
from translate.callers.responses.decode import Malformed, decode_request
from translate.callers.responses.overflows import Overflows
from translate.callers.responses.request import read_conversation
from translate.callers.responses.thread import TURN_METADATA, read_thread
from translate.callers.responses.writer import ResponsesWriter
from translate.core.conversation import Conversation
from translate.core.failures import Failure
from translate.core.limits import PlanReport, report_headers
from translate.core.turn import Target, Thread, Turn
from translate.wire import responses as wire
from translate.wire.http import HttpResponse

_NO_REQUEST = wire.Request("")


class ResponsesCaller:
    """One request to POST /v1/responses. See `translate.callers.protocol.Caller`."""

    manners = Manners("responses")

    def __init__(self, headers: Mapping[str, str], overflows: Overflows | None = None, catalog_etag: str = "") -> None:
        self._headers = headers
        self._overflows = overflows or Overflows()
        self._catalog_etag = catalog_etag
        self._request = _NO_REQUEST

    def decode(self, body: bytes | bytearray) -> Envelope:
        try:
            self._request = request = decode_request(body)
        except Malformed as malformed:
            self._request = request = malformed.request
            return Envelope(request.model, bool(request.stream), problem=malformed.failure)
        thread = read_thread(self._headers, (request.client_metadata or {}).get(TURN_METADATA))
        return Envelope(request.model, bool(request.stream), thread)

    def writer(self, unique_id: str, now: int) -> ResponsesWriter:
        return ResponsesWriter(bodies.response_in_progress(self._request, f"resp_{unique_id}", now))

    def conversation(self, target: Target) -> Conversation:
        request, self._request = self._request, _NO_REQUEST  # It would keep a second copy of each image in memory.
        return read_conversation(request, target)

    def response_headers(self, plan: PlanReport | None) -> dict[str, str]:
        """Return the headers that tell Codex of the catalog's version and the plan's limits.

        Without `x-reasoning-included`, Codex counts the size of `encrypted_content` towards the context.
        """
        limits = report_headers(plan) if plan else {}
        return {"x-models-etag": self._catalog_etag, "x-reasoning-included": "true", **limits}

    def with_advice(self, failure: Failure, thread: Thread) -> Failure:
        return with_way_out(failure, thread)

    def http_error(self, failure: Failure) -> HttpResponse:
        return bodies.http_error(failure, accepts_stream="text/event-stream" in self._headers.get("accept", ""))

    def size_that_compacts(self, turn: Turn, failure: Failure) -> int | None:
        return self._overflows.full_window(turn, failure)

    def note_completed(self, turn: Turn) -> None:
        self._overflows.forget(turn.thread)
