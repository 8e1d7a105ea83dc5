"""One request through the stages, without I/O. This is the only place where callers and upstreams meet.

    bytes ─ decode ─ route ─ validate ─ map tiers ─ check fit ─ render (blocks) ─ place breakpoints ─▶ transport
    bytes ◀─ write ─ check calls ─ classify ─ read events ◀──────────────────────────────── transport

The server, `gateway explain` and the tests all drive a `Translation` in the same way:

    with translation.catching():
        translation.receive_request(body)
        translation.prepare(index)
        exchange = translation.render_http(access)       # or, for a CLI: render_session()
        translation.receive_head(status, headers)        #     receive = listen(reader)
        translation.receive_data(chunk)                  #     receive(message)
        translation.receive_end()
    translation.take_output()                            # at any time
    translation.ledger_row()
"""

import contextlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from translate.callers.protocol import Caller, Envelope
from translate.callers.reply import Reply
from translate.core import failures, jsontext, limits
from translate.core.config import CliProvider
from translate.core.conversation import Call, Message
from translate.core.events import AnswerReader
from translate.core.failures import Code, Failure
from translate.core.limits import Limit, PlanReport
from translate.core.turn import Turn
from translate.profiles.local_servers import local_server_of
from translate.profiles.routes import spec_of
from translate.records.accounting import Record, Shape, model_of, shape_of, with_target, with_usage
from translate.records.failed_request import FailedRequest, kept_text, request_id_in, with_provider_words
from translate.records.project import project_of
from translate.stages.classify import errors, network
from translate.stages.map_tiers import map_tier
from translate.stages.route.consent import ThreadProviders, route
from translate.stages.route.index import ModelIndex
from translate.stages.route.search import offer_search
from translate.stages.validate.fit import Fit
from translate.stages.validate.request import validate
from translate.upstreams import routes
from translate.upstreams.credentials import Access, secrets_of
from translate.upstreams.exchange import Exchange
from translate.upstreams.sessions.request import SessionRequest
from translate.wire.http import HttpResponse
from translate.wire.sse import EventSplitter

M = TypeVar("M")

MAX_ERROR_BYTES = 64 * 1024
_START_BYTES = 16
_STREAM_HEADERS = {"content-type": "text/event-stream", "cache-control": "no-cache"}


class Output(Struct, frozen=True, gc=False):
    """The next bytes for the caller. The first output of a response also has its status and headers."""

    data: bytes
    is_last: bool
    head: tuple[int, dict[str, str]] | None = None


class Translation:
    """One request, from the bytes that the caller sent to the last byte of its answer and its row in the ledger.

    A step that cannot go on raises a Failure, which `catching` or `fail` turns into the end of the answer.
    """

    # Each of these is set by the step that its comment names, and is used only by later steps.
    envelope: Envelope  # receive_request
    turn: Turn  # prepare
    _exchange: Exchange  # render_http

    def __init__(self, caller: Caller, unique_id: str, clock: Callable[[], float]) -> None:
        self.session_reason: str | None = None  # Why a CLI session was started for this request, if one was.
        self.reported_limits: Sequence[Limit] = ()  # What an HTTP upstream's head said about its plan.
        self.fit: Fit | None = None  # Only a request to a local server has one.
        self._caller = caller
        self._unique_id = unique_id
        self._clock = clock
        self._record = Record(started_at=clock())
        self._body: bytes | bytearray = b""
        self._is_prepared = False
        self._reply: Reply | None = None
        self._early_failure: Failure | None = None  # The request failed before it could have a reply.
        self._reader: AnswerReader[Any] | None = None
        self._splitter = EventSplitter()
        self._stream_start = b""  # Its first few bytes that are not white space.
        self._refusal: HttpResponse | None = None  # The upstream's answer so far, if that is an error.
        self._rendered: Exchange | SessionRequest | None = None
        self._secrets: Sequence[str] = ()
        self._upstream_head: HttpResponse | None = None
        self._relayed_headers: dict[str, str] = {}
        self._plan_limits: Mapping[str, Sequence[Limit]] = {}  # By provider. Drivers update it during the request.
        self._provider_ids: Collection[str] = ()
        self._may_send = self._sent_head = self._sent_last = False

    # From the caller to the upstream

    def receive_request(self, body: bytes | bytearray) -> None:
        """Decode the request far enough to know its model, and the form in which it wants its answer."""
        self.envelope = envelope = self._caller.decode(body)
        self._body = body
        self._reply = Reply(self._caller.writer(self._unique_id, int(self._clock())), self._clock)
        self._record.thread_id, self._record.kind = envelope.thread.id, envelope.thread.kind
        self._record.chat_id = envelope.thread.chat_id
        if envelope.problem:
            raise envelope.problem

    def prepare(
        self,
        index: ModelIndex,
        plan_limits: Mapping[str, Sequence[Limit]] | None = None,
        threads: ThreadProviders | None = None,
    ) -> None:
        """Route the request, read its items, validate them and map its tier. The outcome is `turn`."""
        body, self._body = self._body, b""
        target = route(self.envelope.model, self.envelope.thread, index, threads or ThreadProviders())
        self._record = with_target(self._record, target)
        self._plan_limits, self._provider_ids = {} if plan_limits is None else plan_limits, index.config.providers
        if spec_of(target.provider).forwards_body != self._caller.manners.api:
            body = b""  # A large body is freed before its images are copied.
        conversation = offer_search(self._caller.conversation(target), target, index.config)
        options = validate(conversation, target)
        options = replace(options, tier=map_tier(options.tier, target))
        self.turn = Turn(replace(conversation, options=options), target, self.envelope.thread, body)
        self.fit = Fit(self.turn, server) if (server := local_server_of(target)) else None
        self._record.project = project_of(self.turn)
        self._is_prepared = True

    def render_http(self, access: Access) -> Exchange:
        """Return the POST for an HTTP route, with its breakpoints in place."""
        turn, provider = self.turn, self.turn.target.provider
        assert not isinstance(provider, CliProvider)
        self._rendered = self._exchange = exchange = routes.render(turn, provider, access)
        self._secrets = secrets_of(provider, access)
        self._reader = exchange.reader
        self._open_reply.expect(turn, exchange.toolbox, prompted_json=exchange.prompted_json)
        if self.fit and self.fit.server.cuts_prompts:
            self._open_reply.check_usage = self.fit.check_usage
        if self.fit and (refusal := self.fit.refusal()):
            raise refusal
        return exchange

    def render_session(self) -> SessionRequest:
        """Return the request for a CLI route. The session that serves it renders the blocks that it does not hold."""
        turn, provider = self.turn, self.turn.target.provider
        assert isinstance(provider, CliProvider)
        self._rendered = request = routes.session_request(turn, provider)
        self._open_reply.expect(turn, request.toolbox, prompted_json=request.prompted_json)
        return request

    # From the upstream to the reply

    def receive_head(self, status: int, headers: Mapping[str, str]) -> bool:
        """Take the head of an HTTP upstream's response. Return whether a stream follows, and not an error."""
        self._upstream_head = HttpResponse(status, headers, b"")
        relayed = self._exchange.relay(headers)
        self._relayed_headers = limits.without_limits(relayed)
        self.reported_limits = limits.from_headers(relayed) if relayed else ()
        if status == 200 and "json" not in headers.get("content-type", ""):
            self._may_send = True
        else:
            self._refusal = self._upstream_head
        return self._refusal is None

    def receive_data(self, chunk: bytes) -> None:
        """Take the next bytes of an HTTP upstream's body, cut anywhere."""
        if self._refusal:
            self._refusal = self._refusal._replace(body=self._refusal.body + chunk)
            if len(self._refusal.body) > MAX_ERROR_BYTES:
                self.receive_end()
            return
        if len(self._stream_start) < _START_BYTES:
            self._stream_start = (self._stream_start + chunk).lstrip()[:_START_BYTES]
            if network.is_web_page(self._stream_start):
                raise network.web_page()
        self._read_events(self._splitter.feed(chunk))

    def receive_end(self) -> None:
        """Note that an HTTP upstream's body has ended or broken off. The reader knows whether it was whole."""
        if self._refusal:
            raise self._exchange.classify(errors.from_response(*self._refusal))
        self._read_events(self._splitter.end())
        if not self.ended:
            self._open_reply.accept(self._exchange.reader.end())

    def listen(self, reader: AnswerReader[M]) -> Callable[[M], None]:
        """Return the function that takes each of a CLI's messages. The session keeps the reader, to judge its CLI."""
        reply, self._reader = self._open_reply, reader

        def receive(message: M) -> None:
            events = reader.read(message)
            # A count of tokens shows that the plan has taken the request, even if the model is still silent.
            self._may_send = self._may_send or bool(events or reader.usage.input_tokens)
            reply.accept(events)

        return receive

    def heartbeat(self) -> None:
        """Tell a caller that streams that the request is still alive."""
        if self.envelope.streams and not self.ended:
            self._open_reply.writer.heartbeat()
            self._may_send = True

    def fail(self, failure: Failure) -> None:
        """End the answer with a failure, unless it has ended."""
        failure.__traceback__ = failure.__context__ = None  # Their frames would keep the request in memory.
        if self.ended:
            return
        if self.fit:
            failure = self.fit.explained(failure, self._reader.usage.input_tokens if self._reader else 0)
        if failure.provider_words and self._is_prepared and spec_of(self.turn.target.provider).quotes_provider:
            failure = with_provider_words(failure, self._secrets)
        if self._reply is None:
            self._early_failure = failure
        elif failure.code is Code.OUTPUT_TRUNCATED and self._caller.manners.reports_output_limit and self._reader:
            self._reply.stop_at_output_limit(self._reader.usage)
        elif self._is_prepared and (size := self._caller.size_that_compacts(self.turn, failure)):
            self._reply.ask_for_compaction(failure, size)
        else:
            self._reply.fail(self._caller.with_advice(failure, self.envelope.thread))

    @contextlib.contextmanager
    def catching(self) -> Iterator[None]:
        """End the answer with the failure that a step in this block raises, if one does."""
        try:
            yield
        except Failure as failure:
            self.fail(failure)
        except RecursionError:
            self.fail(failures.unreadable("is nested too deeply"))

    # What has come of it

    @property
    def ended(self) -> bool:
        return self._reply.ended if self._reply else self._early_failure is not None

    @property
    def failure(self) -> Failure | None:
        return self._reply.failure if self._reply else self._early_failure

    @property
    def delivered(self) -> Sequence[Message | Call]:
        """The messages and calls that the caller has been given whole."""
        return self._open_reply.delivered

    def take_output(self) -> Output | None:
        """Return what is ready for the caller, if anything is.

        A stream's head waits for the upstream's head, a CLI's first output or the first heartbeat. So an early failure
        can still be an HTTP error, and the head of a refusal can say that the plan's limit is reached.
        """
        reply = self._reply
        if self._sent_head and reply and not reply.ended:  # The middle of a stream, which comes once for each delta.
            return Output(data, False) if (data := reply.writer.take()) else None
        ended = self.ended
        if self._sent_last or not (ended or self._may_send):
            return None
        if ended:
            self._sent_last = True
            if self.failure is None:
                self._caller.note_completed(self.turn)
            if response := self._whole_response():
                headers = {**self._headers(), **response.headers, "content-length": str(len(response.body))}
                return Output(response.body, True, (response.status, headers))
        if not (reply and (data := reply.writer.take()) and self.envelope.streams):
            return None
        head, self._sent_head = None if self._sent_head else (200, self._headers() | _STREAM_HEADERS), True
        return Output(data, ended, head)

    def ledger_row(self) -> tuple[Record, Shape | None]:
        """Return the request's record, and the hashes by which its thread's next request explains a cache miss."""
        record = self.record()
        return record, shape_of(self.turn) if record.outcome == "completed" else None

    def record(self) -> Record:
        """Return the record so far. What the upstream has reported as spent counts however the request ends."""
        duration_ms = round((self._clock() - self._record.started_at) * 1000)
        record = replace(self._record, duration_ms=duration_ms, session=self.session_reason)
        if self._reader:
            record = with_usage(record, self._reader.usage, self.turn.target)
        if failure := self.failure:
            codes = {"error_code": failure.code.value, "upstream_code": failure.upstream_code}
            return replace(record, outcome="failed", **codes)
        if self._reply and (finished := self._reply.finished):
            return replace(record, outcome="completed", tier=finished.tier)
        return record

    def failed_request(self) -> FailedRequest | None:
        """Return the failure with what was sent upstream, or None if the request has not failed."""
        if (failure := self.failure) is None:
            return None
        record, head = self._record, self._upstream_head
        destination, sent = _describe_sent(self._rendered) if self._rendered else (None, b"")
        return FailedRequest(
            time=record.started_at,
            model=record.provider and model_of(record),
            code=failure.code,
            message=failure.message,
            status=head.status if head else None,
            request_id=request_id_in(head.headers, self._secrets) if head else None,
            destination=destination,
            sent=kept_text(sent, self._secrets),
        )

    @property
    def _open_reply(self) -> Reply:
        assert self._reply, "receive_request comes first"
        return self._reply

    def _read_events(self, events: Sequence[bytes]) -> None:
        read, reply = self._exchange.reader.read, self._open_reply
        try:
            for data in events:
                if reply.ended:
                    break
                reply.accept(read(data))
        except jsontext.UNREADABLE:
            raise failures.garbled() from None

    def _headers(self) -> dict[str, str]:
        return self._caller.response_headers(self._plan_report()) | self._relayed_headers if self._reply else {}

    def _plan_report(self) -> PlanReport | None:
        """Return the limits of the request's plan as they are known now, or None if it has not been routed."""
        if not (provider_id := self._record.provider):
            return None
        current = limits.updated(self._plan_limits.get(provider_id, ()), self.reported_limits, self._clock())
        return limits.report_of(provider_id, current, self._plan_limits, self._provider_ids)

    def _whole_response(self) -> HttpResponse | None:
        """Return the ended answer as one response, or None if it is the end of a stream."""
        failure = self.failure
        may_stream = self._reply and self.envelope.streams and not self._caller.manners.prefers_http_errors
        if failure and not self._sent_head and (failure.plain_http or not may_stream):
            return self._caller.http_error(failure)
        if self.envelope.streams:
            return None
        return HttpResponse(200, {"content-type": "application/json"}, self._open_reply.writer.whole())


def _describe_sent(rendered: Exchange | SessionRequest) -> tuple[str, bytes]:
    if isinstance(rendered, Exchange):
        return f"POST {rendered.url}", rendered.body
    return "The CLI, shown as a new session would get it", jsontext.encode(routes.describe_session(rendered))
