"""Serves one call of Codex's `web.run` tool."""

import asyncio

from server.web.connection import Connection, Gone
from translate.callers.admission import Admission, Load
from translate.callers.responses.web_run import WebRun
from translate.core.failures import Failure
from translate.stages.route.search import route_search
from transport.drivers import Upstreams
from transport.registry import Registry


async def serve(connection: Connection, registry: Registry, upstreams: Upstreams, load: Load) -> bytes:
    """Return the body of the answer. Raise a Failure if the request is not let in or cannot be read, or else Gone."""
    with Admission(load, registry.settings.config.max_concurrent_requests, connection.headers) as admission:
        await connection.read_body(admission.add)
        call = WebRun(admission.take_body(), connection.headers)
        work = asyncio.create_task(_answer(call, registry, upstreams))
        gone = asyncio.create_task(connection.wait_until_gone())
        try:
            await asyncio.wait((work, gone), return_when=asyncio.FIRST_COMPLETED)
        finally:
            gone.cancel()
            if work.cancel():
                await asyncio.wait((work,))
        if work.cancelled():
            raise Gone
        return work.result()


async def _answer(call: WebRun, registry: Registry, upstreams: Upstreams) -> bytes:
    """A failure is part of the answer, because Codex would give the model an HTTP error's raw text."""
    try:
        queries = call.queries()
        searcher = route_search(call.model, call.thread, await registry.index_for(call.model), registry.threads)
        await upstreams.caps.admit_search(searcher, registry.index)
    except Failure as failure:
        return call.refusal(failure)
    async with asyncio.TaskGroup() as group:
        searches = [group.create_task(upstreams.search.search(searcher, query, call.thread.id)) for query in queries]
    return call.answer(queries, [search.result() for search in searches])
