"""Runs one web search on its backend, once, and hands its row to the ledger."""

import asyncio
import contextlib
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from translate.core import failures, limits
from translate.core.config import CliProvider, HttpProvider, SearchService
from translate.core.failures import Code, Failure
from translate.core.search import Findings, Query, sifted
from translate.core.turn import Target
from translate.records.search import search_record
from translate.stages.classify import network
from translate.stages.route.search import Searcher
from translate.upstreams.claude import lines, plan_limits
from translate.upstreams.credentials import key_of
from translate.upstreams.search import asking, claude_cli, services
from translate.upstreams.search.hosted import HostedSearch
from translate.wire.http import HttpResponse
from transport.host.home import Home
from transport.host.http import NETWORK_ERRORS, Clients, obstacle
from transport.host.log import log_fault
from transport.storage.plan_limits import PlanLimits
from transport.storage.recorder import Recorder
from transport.upstreams.claude.cli import ClaudeCli
from transport.upstreams.http_driver import HttpDriver

SEARCH_SECONDS = 180
SERVICE_SECONDS = 30
MAX_CLIS = 2  # Each takes some hundred megabytes, and they are no part of a provider's pool of sessions.


@dataclass
class _Meter:
    """Tells what a search has cost so far, however it ends."""

    spent: Callable[[], Findings] = Findings


class SearchDriver:
    """Sends queries to the search service, or to a chat's own provider."""

    def __init__(self, home: Home, http: HttpDriver, plans: PlanLimits, recorder: Recorder) -> None:
        self._home = home
        self._http = http
        self._plans = plans
        self._recorder = recorder
        self._cli_seats = asyncio.Semaphore(MAX_CLIS)

    async def search(self, searcher: Searcher, query: Query, thread_id: str | None) -> Findings | Failure:
        """Return what was found, or why nothing was. Cancelling stops the backend."""
        started_at, meter = time.time(), _Meter()
        outcome: Findings | Failure | None = None
        try:
            async with asyncio.timeout(SEARCH_SECONDS):
                outcome = sifted(await self._ask(searcher, query, meter), query)
        except Failure as failure:
            outcome = failure
        except TimeoutError:
            outcome = Failure(Code.UPSTREAM_TIMEOUT, f"No answer came within {SEARCH_SECONDS} seconds; retry.")
        except Exception as error:
            log_fault(error)
            outcome = failures.internal()
        finally:
            row = search_record(searcher, thread_id, (started_at, time.time()), meter.spent(), outcome)
            self._recorder.request(row, None)
        return outcome

    async def _ask(self, searcher: Searcher, query: Query, meter: _Meter) -> Findings:
        if isinstance(searcher, SearchService):
            return await self._ask_service(searcher, query)
        if isinstance(searcher.provider, HttpProvider):
            return await self._ask_api(searcher, searcher.provider, query, meter)
        async with self._cli_seats:
            return await self._ask_claude(searcher, searcher.provider, query, meter)

    async def _ask_service(self, service: SearchService, query: Query) -> Findings:
        try:
            grant = await self._http.grant_by_key("[search]", key_of(service.account))
        except Failure:
            raise services.no_key(service) from None
        request = services.render(service, query, grant.access, time.time())
        clients = Clients()  # The shared ones remember each URL, and this one may hold the query.
        try:
            response = await clients.fetch(
                request.method, request.url, headers=request.headers, content=request.body, seconds=SERVICE_SECONDS
            )
        except NETWORK_ERRORS as error:
            raise obstacle(service.type, error) or services.unreachable(service) from None
        finally:
            await clients.close()
        if intercepted := network.by_status(response.status_code):
            raise intercepted
        grant.check_status(response.status_code)
        return services.read(service, HttpResponse(response.status_code, response.headers, response.content))

    async def _ask_api(self, target: Target, provider: HttpProvider, query: Query, meter: _Meter) -> Findings:
        grant = await self._http.grant(target.provider_id, provider)
        search = HostedSearch(target, provider, query, grant.access)
        meter.spent = lambda: search.findings
        response = await self._http.send(target.provider_id, search.exchange)
        try:
            search.receive_head(response.status_code, response.headers)
            self._plans.report(target.provider_id, limits.from_headers(search.exchange.relay(response.headers)))
            grant.check_status(response.status_code)
            with contextlib.suppress(*NETWORK_ERRORS):  # The reader knows whether the answer was whole by then.
                async for chunk in response.aiter_bytes():
                    search.receive_data(chunk)
                    if search.ended:
                        break
            return search.receive_end()
        finally:
            with contextlib.suppress(*NETWORK_ERRORS):
                await response.aclose()

    async def _ask_claude(self, target: Target, provider: CliProvider, query: Query, meter: _Meter) -> Findings:
        cli = ClaudeCli(self._home, framing=claude_cli.SearchLines())
        search = claude_cli.ClaudeSearch(datetime.astimezone)
        meter.spent = lambda: search.findings
        try:
            await cli.start(provider, arguments=claude_cli.arguments(target))
            cli.send(lines.user(asking.prompt(query), str(uuid.uuid4())))
            while not search.ended:
                search.read(line := await cli.receive())
                if isinstance(line, lines.RateLimit):
                    self._plans.report(target.provider_id, plan_limits.limits_in(line.rate_limit_info))
            return search.outcome()
        finally:
            await cli.close()
