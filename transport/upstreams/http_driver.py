"""The driver of all four HTTP routes. It sends each request once: retrying is the caller's job."""

import asyncio
import contextlib

import httpx
import msgspec

from translate import pipeline
from translate.core import failures, jsontext, limits
from translate.core.config import CodexSubscription, HttpProvider, ResponsesApi
from translate.core.failures import Code, Failure
from translate.core.models import Models
from translate.core.turn import Turn
from translate.stages import classify as upstream_errors
from translate.upstreams.exchange import Exchange, Get
from translate.upstreams.openai.plan_errors import about_login
from transport.host.codex import CodexFacts, InstalledCodex
from transport.host.home import Home
from transport.host.http import NETWORK_ERRORS, Clients, never_connected
from transport.storage.plan_limits import PlanLimits
from transport.upstreams.access import access_for
from transport.upstreams.driver import Sink

MAX_ERROR_BYTES = 64 * 1024
DRAIN_SECONDS = 0.25
LISTING_SECONDS = 20

_STREAM_HEADERS = {"content-type": "application/json", "accept": "text/event-stream"}


class HttpDriver:
    def __init__(self, home: Home, clients: Clients, codex: InstalledCodex, plan_limits: PlanLimits) -> None:
        self._home = home
        self._clients = clients
        self._codex = codex
        self._limits = plan_limits

    async def run(self, turn: Turn, provider: HttpProvider, sink: Sink) -> None:
        access = await access_for(turn.target.provider_id, provider, self._home, self._clients)
        assert access is not None
        exchange = pipeline.render(turn, provider, access)
        answer = pipeline.Answer(turn, exchange, sink.reply)
        response = await self._send(turn.target.provider_id, exchange)
        try:
            if relayed := exchange.relay(response.headers):
                sink.headers |= relayed
                self._limits.report(turn.target.provider_id, limits.from_headers(relayed))
            if response.status_code != 200 or "json" in response.headers.get("content-type", ""):
                raise await _refusal(exchange, response)
            await _stream(response, answer, sink)
        finally:
            answer.keep_usage()
            with contextlib.suppress(*NETWORK_ERRORS):
                await response.aclose()

    async def discover(self, provider_id: str, provider: HttpProvider, *, may_refresh: bool) -> Models | None:
        codex = await self._codex.facts() if isinstance(provider, CodexSubscription | ResponsesApi) else CodexFacts()
        access = await access_for(provider_id, provider, self._home, self._clients, may_refresh=may_refresh)
        if access is None:
            return None
        discovery, answer = pipeline.discover(provider, access, codex.version, codex.catalog), None
        try:
            while True:
                answer = await self._get(provider_id, discovery.send(answer))
        except StopIteration as stop:
            models: Models = stop.value
            return models
        except Failure as failure:
            raise (about_login(provider_id, failure) if isinstance(provider, CodexSubscription) else failure) from None
        except jsontext.UNREADABLE:
            raise Failure(Code.UPSTREAM_REJECTED, "The answer is not a list of models. Check the baseUrl.") from None

    async def _send(self, provider_id: str, exchange: Exchange) -> httpx.Response:
        try:
            return await self._clients.post(exchange.url, _STREAM_HEADERS | exchange.headers, exchange.body)
        except NETWORK_ERRORS as error:
            raise (failures.unreachable(provider_id) if never_connected(error) else failures.disconnected()) from None

    async def _get(self, provider_id: str, get: Get) -> object:
        try:
            response = await self._clients.fetch("GET", get.url, headers=get.headers, seconds=LISTING_SECONDS)
            if response.status_code == 200:
                return msgspec.json.decode(response.content)
            error = upstream_errors.from_response(response.status_code, response.headers, response.content)
            failure = upstream_errors.classify(error)
        except NETWORK_ERRORS:
            failure = failures.unreachable(provider_id)
        except jsontext.UNREADABLE:
            return None
        if get.optional:
            return None
        raise failure


async def _stream(response: httpx.Response, answer: pipeline.Answer, sink: Sink) -> None:
    assert isinstance(response.stream, httpx.AsyncByteStream)
    chunks = aiter(response.stream)
    await sink.flush()
    with contextlib.suppress(*NETWORK_ERRORS):  # The reader knows whether the answer was whole by then.
        async for chunk in chunks:
            answer.feed(chunk)
            await sink.flush()
            if sink.reply.ended:
                # Only a connection that is read to its end can serve the next request.
                async with asyncio.timeout(DRAIN_SECONDS):
                    await anext(chunks, None)
                break
    answer.end()


async def _refusal(exchange: Exchange, response: httpx.Response) -> Failure:
    body = b""
    with contextlib.suppress(*NETWORK_ERRORS):
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > MAX_ERROR_BYTES:
                break
    return exchange.classify(upstream_errors.from_response(response.status_code, response.headers, body))
