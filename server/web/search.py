"""Serves a web search: one call of Codex's `web.run` tool, or of Claude Code's WebSearch."""

import asyncio
import secrets
from collections.abc import Coroutine
from typing import Any, TypeVar

from server.web.connection import Connection, Gone
from translate.callers.admission import Admission, Load
from translate.callers.messages import web_search
from translate.callers.responses.web_run import WebRun
from translate.core.failures import Failure
from translate.stages.route.search import route_search
from translate.wire.http import HttpResponse
from transport.drivers import Upstreams
from transport.registry import Registry

T = TypeVar("T")


async def serve(connection: Connection, registry: Registry, upstreams: Upstreams, load: Load) -> bytes:
    """Return the body of the answer. Raise a Failure if the request is not let in or cannot be read, or else Gone."""
    with Admission(load, registry.settings.config.max_concurrent_requests, connection.headers) as admission:
        await connection.read_body(admission.add)
        call = WebRun(admission.take_body(), connection.headers)
        return await _unless_gone(_answer(call, registry, upstreams), connection)


async def serve_claude_code(connection: Connection, registry: Registry, upstreams: Upstreams, body: bytearray) -> bool:
    """Answer a request to the Messages API if it is Claude Code's search, and return whether it was."""
    call = web_search.search_in(body, connection.headers)
    if call is None:
        return False
    status, headers, answer = await _unless_gone(_answer_claude_code(call, registry, upstreams), connection)
    await connection.send_head(status, headers)
    await connection.send_body(answer, is_last=True)
    return True


async def _unless_gone(answer: Coroutine[Any, Any, T], connection: Connection) -> T:
    work, gone = asyncio.create_task(answer), asyncio.create_task(connection.wait_until_gone())
    try:
        await asyncio.wait((work, gone), return_when=asyncio.FIRST_COMPLETED)
    finally:
        gone.cancel()
        if work.cancel():
            await asyncio.wait((work,))
    if work.cancelled():
        raise Gone
    return work.result()


async def _answer_claude_code(call: web_search.WebSearch, registry: Registry, upstreams: Upstreams) -> HttpResponse:
    try:
        query = call.query()
        searcher = call.searcher(await registry.index_for(call.model), registry.threads)
        await upstreams.caps.admit_search(searcher, registry.index)
    except Failure as failure:
        return web_search.refusal(failure)
    outcome = await upstreams.search.search(searcher, query, call.thread.chat_id)
    return call.answer(query, outcome, secrets.token_hex(16))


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
