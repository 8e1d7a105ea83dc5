"""POST /v1/responses, from the first byte of the request to its row in the ledger."""

import asyncio
import secrets
import time

from msgspec.structs import asdict

from server.web.admission import Admission, Load
from server.web.caller import Caller, Gone
from server.web.channel import Channel
from translate import pipeline
from translate.callers.responses.bodies import http_error
from translate.callers.responses.decode import Malformed, decode_request
from translate.callers.responses.overflows import Overflows
from translate.core import failures
from translate.core.failures import Failure, unreadable
from translate.core.turn import Turn
from translate.records import accounting
from translate.records.accounting import Record
from translate.wire import responses as wire
from transport.drivers import Upstreams
from transport.host.log import log_fault
from transport.registry import Registry


class Responder:
    """Serves one request."""

    def __init__(self, caller: Caller, registry: Registry, upstreams: Upstreams, overflows: Overflows) -> None:
        self._caller = caller
        self._registry = registry
        self._upstreams = upstreams
        self._overflows = overflows
        self._record = Record(started_at=time.time())
        self._channel: Channel | None = None
        self._turn: Turn | None = None

    async def serve(self, load: Load) -> None:
        self._registry.reload()
        try:
            with Admission(load, self._registry.settings.config.max_concurrent_requests) as admission:
                await self._prepare(await admission.read_body(self._caller))
                await self._infer()
        except Gone:
            pass
        except Failure as failure:
            await self._fail(failure)
        except RecursionError:
            await self._fail(unreadable("is nested too deeply"))
        except asyncio.CancelledError:
            await self._fail(failures.shutting_down())
        except Exception as error:
            log_fault(error)
            await self._fail(failures.internal())
        finally:
            self._account()

    async def _prepare(self, body: bytes | bytearray) -> None:
        try:
            request = decode_request(body)
        except Malformed as malformed:
            self._open_channel(malformed.request)
            raise malformed.failure from None
        channel, record = self._open_channel(request), self._record
        thread = pipeline.thread_of(request, self._caller.headers)
        record.thread_id, record.kind = thread.id, thread.kind
        target = await self._registry.resolve(request.model)
        record.provider, record.route, record.model = target.provider_id, target.provider.route, target.model
        channel.headers |= self._upstreams.limits.headers(target.provider_id)
        self._turn = pipeline.prepare(request, target, thread, body)

    def _open_channel(self, request: wire.Request) -> Channel:
        reply = pipeline.begin_reply(request, secrets.token_hex(16), time.time)
        # Without the second header, Codex counts the size of `encrypted_content` towards the context.
        headers = {"x-models-etag": self._registry.catalog().etag, "x-reasoning-included": "true"}
        self._channel = Channel(reply, self._caller, streams=bool(request.stream), headers=headers)
        return self._channel

    async def _infer(self) -> None:
        assert self._turn and self._channel
        provider = self._turn.target.provider
        inference = self._upstreams.driver(provider).run(self._turn, provider, self._channel)
        await self._channel.supervise(inference, self._registry.settings.config)
        if self._channel.reply.ended:
            await self._channel.send()

    async def _fail(self, failure: Failure) -> None:
        failure.__traceback__ = failure.__context__ = None  # Their frames would keep the request in memory.
        if self._channel:
            if self._turn and (full_window := self._overflows.full_window(self._turn, failure)):
                self._channel.reply.ask_for_compaction(failure, full_window)
            else:
                self._channel.reply.fail(failure)
            await self._channel.send()
        else:
            self._note_failure(failure)
            accepts_stream = "text/event-stream" in self._caller.headers.get("accept", "")
            await self._caller.respond(*http_error(failure, accepts_stream=accepts_stream))

    def _note_failure(self, failure: Failure) -> None:
        record = self._record
        record.outcome, record.error_code, record.upstream_code = "failed", failure.code.value, failure.upstream_code

    def _account(self) -> None:
        record, channel = self._record, self._channel
        record.duration_ms = round((time.time() - record.started_at) * 1000)
        if channel:
            record.session = channel.session_reason
            for name, count in asdict(channel.reply.usage).items():
                setattr(record, name, count)
            if channel.reply.failure:
                self._note_failure(channel.reply.failure)
            elif channel.reply.finished:
                record.outcome, record.tier = "completed", channel.reply.finished.tier
        shape = accounting.shape_of(self._turn) if self._turn and record.outcome == "completed" else None
        self._upstreams.recorder.request(record, shape)
