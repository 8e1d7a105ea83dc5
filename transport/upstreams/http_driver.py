"""The driver of all four HTTP routes. It sends each request once: retrying is the caller's job."""

import asyncio
import contextlib
import functools
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass

import httpx

from translate.core import failures
from translate.core.config import HttpProvider
from translate.core.failures import Code, Failure
from translate.core.models import Models
from translate.profiles.routes import spec_of
from translate.upstreams import routes
from translate.upstreams.credentials import Access, Key, KeyCommand, PlanLogin, credential_of
from translate.upstreams.discovery import Get
from translate.upstreams.exchange import Exchange
from translate.wire.http import HttpResponse
from transport.host.codex import CodexFacts, InstalledCodex
from transport.host.home import Home
from transport.host.http import NETWORK_ERRORS, Clients, never_connected, obstacle
from transport.storage.plan_limits import PlanLimits
from transport.upstreams.access import access_for, read_key
from transport.upstreams.driver import Sink
from transport.upstreams.key_commands import CommandKey

DRAIN_SECONDS = 0.25
LISTING_SECONDS = 20
_STREAM_HEADERS = {"content-type": "application/json", "accept": "text/event-stream"}


@dataclass(frozen=True)
class Grant:
    """The key or token for one request."""

    access: Access
    is_renewable: Callable[[int], bool] = lambda status: False  # Whether a new key may get past this status.

    def check_status(self, status: int) -> None:
        """Tell a command's key how it fared, and raise a retryable failure if it has only expired."""
        if self.is_renewable(status):
            raise _key_expired()


class HttpDriver:
    """Sends a rendered request over HTTP, and feeds the response's bytes to its translation."""

    def __init__(self, home: Home, clients: Clients, codex: InstalledCodex, plan_limits: PlanLimits) -> None:
        self._home = home
        self._clients = clients
        self._codex = codex
        self._limits = plan_limits
        self._versioned_answers: dict[tuple[str, bytes | None, str | None], HttpResponse] = {}
        self._command_keys: dict[tuple[str, KeyCommand], CommandKey] = {}

    async def run(self, provider: HttpProvider, sink: Sink) -> None:
        translation, provider_id = sink.translation, sink.translation.turn.target.provider_id
        grant = await self.grant(provider_id, provider)
        response = await self.send(provider_id, translation.render_http(grant.access))
        try:
            is_stream = translation.receive_head(response.status_code, response.headers)
            self._limits.report(provider_id, translation.reported_limits)
            grant.check_status(response.status_code)
            assert isinstance(response.stream, httpx.AsyncByteStream)
            # A stream is read raw, which is faster. An error page may be compressed although we did not ask for that.
            await _read_body(aiter(response.stream) if is_stream else response.aiter_bytes(), sink)
        finally:
            with contextlib.suppress(*NETWORK_ERRORS):
                await response.aclose()

    async def discover(self, provider_id: str, provider: HttpProvider, *, may_refresh: bool) -> Models | None:
        if key := self._command_key(provider_id, credential_of(provider)):
            return await self._list_with_renewal(provider_id, provider, key)
        access = await access_for(provider_id, provider, self._home, self._clients, may_refresh=may_refresh)
        return None if access is None else await self._list(provider_id, provider, access)

    async def grant(self, provider_id: str, provider: HttpProvider) -> Grant:
        credential = credential_of(provider)
        if not isinstance(credential, PlanLogin):
            return await self.grant_by_key(provider_id, credential)
        access = await access_for(provider_id, provider, self._home, self._clients)
        assert access is not None
        return Grant(access)

    async def grant_by_key(self, owner: str, key: Key | None) -> Grant:
        if kept := self._command_key(owner, key):
            lease = await kept.lease()
            return Grant(lease.access, functools.partial(kept.note_status, lease))
        return Grant(read_key(key, self._home))

    async def send(self, provider_id: str, exchange: Exchange) -> httpx.Response:
        """Make the POST, and return once its head has come. The response is left to be read and closed."""
        try:
            return await self._clients.post(exchange.url_with_query, _STREAM_HEADERS | exchange.headers, exchange.body)
        except NETWORK_ERRORS as error:
            failure = failures.unreachable(provider_id) if never_connected(error) else failures.disconnected()
            raise obstacle(provider_id, error) or failure from None

    async def close(self) -> None:
        for key in self._command_keys.values():
            await key.close()

    def _command_key(self, owner: str, command: Key | PlanLogin | None) -> CommandKey | None:
        if not isinstance(command, KeyCommand):
            return None
        return self._command_keys.setdefault((owner, command), CommandKey(command, self._home))

    async def _list_with_renewal(self, provider_id: str, provider: HttpProvider, key: CommandKey) -> Models:
        """List the models, once more with a new key if the kept one is refused. A listing costs nothing to repeat."""
        lease = await key.lease()
        try:
            return await self._list(provider_id, provider, lease.access)
        except Failure as failure:
            if failure.code is not Code.LOGIN_REQUIRED:
                raise
        key.drop(lease)
        return await self._list(provider_id, provider, (await key.lease()).access)

    async def _list(self, provider_id: str, provider: HttpProvider, access: Access) -> Models:
        codex = await self._codex.facts() if spec_of(provider).discovery_asks_codex else CodexFacts()
        discovery = routes.discover(provider_id, provider, access, codex.version, codex.catalog)
        try:
            get = next(discovery)
            while True:
                get = discovery.send(await self._get(provider_id, get))
        except StopIteration as stop:
            models: Models = stop.value
            return models

    async def _get(self, provider_id: str, get: Get) -> HttpResponse | Failure:
        key = (get.url, get.body, get.version)
        if kept := self._versioned_answers.get(key):
            return kept
        try:
            response = await self._clients.fetch(
                "POST" if get.body else "GET", get.url, headers=get.headers, content=get.body, seconds=LISTING_SECONDS
            )
        except NETWORK_ERRORS as error:
            return obstacle(provider_id, error) or failures.unreachable(provider_id)
        answer = HttpResponse(response.status_code, response.headers, response.content)
        if get.version and answer.status == 200:
            self._versioned_answers[key] = answer
        return answer


def _key_expired() -> Failure:
    return Failure(Code.UPSTREAM_UNAVAILABLE, "The provider refused the key; retry, which runs apiKeyCommand again.")


async def _read_body(chunks: AsyncIterator[bytes], sink: Sink) -> None:
    translation = sink.translation
    await sink.flush()
    with contextlib.suppress(*NETWORK_ERRORS):  # The translation knows whether the answer was whole by then.
        async for chunk in chunks:
            translation.receive_data(chunk)
            await sink.flush()
            if translation.ended:
                # Only a connection that is read to its end can serve the next request.
                async with asyncio.timeout(DRAIN_SECONDS):
                    await anext(chunks, None)
                break
    translation.receive_end()
