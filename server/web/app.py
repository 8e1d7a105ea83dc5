"""The HTTP endpoints."""

import os
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial

from blacksheep import Application, Content, Request, Response, Router

from server.web import inference, messages, search
from server.web.connection import Connection, Gone, Message, Receive, Send
from translate.callers import guard
from translate.callers.admission import Load
from translate.callers.messages.caller import MessagesCaller
from translate.callers.responses.bodies import http_error
from translate.callers.responses.caller import ResponsesCaller
from translate.callers.responses.overflows import Overflows
from translate.core import jsontext
from translate.core.failures import Code, Failure
from translate.records.status import Status
from translate.settings import network
from transport.drivers import Upstreams
from transport.host import presence
from transport.host.installation import code_digest, installed_version
from transport.host.instance import environment_digest
from transport.registry import Registry

JSON = b"application/json"

router = Router()


@dataclass
class Gateway:
    """What all requests share."""

    registry: Registry
    upstreams: Upstreams
    token: str
    port: int
    started_on_demand: bool
    load: Load = field(default_factory=Load)
    overflows: Overflows = field(default_factory=Overflows)
    started_at: float = field(default_factory=time.time)
    # These two are read at the start, because an upgrade changes what is on disk.
    version: str = field(default_factory=installed_version)
    code: str = field(default_factory=code_digest)

    @property
    def on_demand(self) -> bool:
        """Whether the server ends once nothing needs it."""
        return self.started_on_demand and not presence.is_asked_to_stay(self.upstreams.home, self.port)


async def make_app(gateway: Gateway) -> Callable[[Message, Receive, Send], Awaitable[None]]:
    """Return the ASGI application: blacksheep, in a wrapper that gives the streaming endpoint the connection."""
    app = Application(router=router, show_error_details=False)
    app.middlewares.append(check_caller)
    await app.start()  # type: ignore[no-untyped-call]
    gateway.upstreams.caps.follow(gateway.registry.index)

    async def wrapper(scope: Message, receive: Receive, send: Send) -> None:
        connection = Connection(scope, receive, send)
        scope["state"] = gateway, connection
        await app(scope, receive, connection.send_unless_answered)

    return wrapper


async def check_caller(request: Request, handler: Callable[[Request], Awaitable[Response]]) -> Response:
    gateway, connection = _context(request)
    try:
        guard.check_caller(request.method, request.scope["path"], connection.headers, gateway.token)
    except Failure as failure:
        return _error(request, failure)
    return await handler(request)


@router.post("/v1/responses")
async def responses(request: Request) -> Response:
    gateway, connection = _context(request)
    gateway.registry.reload()
    caller = ResponsesCaller(connection.headers, gateway.overflows, gateway.registry.catalog().etag)
    await inference.serve(caller, connection, gateway.registry, gateway.upstreams, gateway.load)
    return Response(204)  # Never sent: the request has been answered, or the caller has gone.


@router.post("/v1/messages")
async def create_message(request: Request) -> Response:
    gateway, connection = _context(request)
    gateway.registry.reload()
    caller = MessagesCaller(connection.headers)
    as_search = partial(search.serve_claude_code, connection, gateway.registry, gateway.upstreams)
    await inference.serve(caller, connection, gateway.registry, gateway.upstreams, gateway.load, as_search)
    return Response(204)  # Never sent, as above.


@router.post("/v1/messages/count_tokens")
async def count_tokens(request: Request) -> Response:
    gateway, connection = _context(request)
    return await _json(request, messages.count_tokens(connection, gateway.registry.settings.config, gateway.load))


@router.head("/api/hello")
async def hello(request: Request) -> Response:
    """Answer the request with which Claude Code opens its connection."""
    return Response(200)


@router.post("/v1/alpha/search")
async def web_search(request: Request) -> Response:
    gateway, connection = _context(request)
    gateway.registry.reload()
    return await _json(request, search.serve(connection, gateway.registry, gateway.upstreams, gateway.load))


@router.get("/v1/responses")
async def no_websocket(request: Request) -> Response:
    """Refuse a WebSocket upgrade with 426, the only status on which Codex falls back to HTTP at once."""
    status = 426 if request.headers.contains(b"upgrade") else 405
    message = "The gateway serves no WebSocket. Use POST /v1/responses."
    return _error(request, Failure(Code.INVALID_REQUEST, message), status)


@router.get("/v1/models")
async def models(request: Request) -> Response:
    gateway, connection = _context(request)
    gateway.registry.reload()
    catalog = await gateway.registry.catalog_after_discovery()
    headers = [(b"etag", catalog.etag.encode())]
    if connection.headers.get("if-none-match") == catalog.etag:
        return Response(304, headers)
    return Response(200, headers, Content(JSON, catalog.body))


@router.get("/health")
async def health(request: Request) -> Response:
    return Response(200, content=Content(JSON, b'{"status":"ok"}'))


@router.get("/gateway/status")
async def status(request: Request) -> Response:
    gateway, _ = _context(request)
    registry = gateway.registry
    registry.reload()
    report = Status(
        version=gateway.version,
        pid=os.getpid(),
        started_at=gateway.started_at,
        on_demand=gateway.on_demand,
        environment=environment_digest(registry.settings.config),
        discovering=registry.discovering,
        requests=gateway.load.requests,
        config_problem=registry.config_problem,
        providers=registry.provider_statuses(),
        sessions=gateway.upstreams.sessions.statuses(),
        code=gateway.code,
        in_background=gateway.started_on_demand and not gateway.on_demand,
        network=network.without_secrets(os.environ),
    )
    return Response(200, content=Content(JSON, jsontext.encode(report)))


@router.post("/gateway/discover")
async def discover(request: Request) -> Response:
    """Ask the providers that the query names for their models, so that a launch need not load an HTTP client."""
    registry = _context(request)[0].registry
    registry.reload()
    await registry.discover_quietly(registry.settings.config.providers.keys() & request.query.get("provider", []))
    return Response(200, content=Content(JSON, jsontext.encode(registry.provider_statuses())))


@router.get("/gateway/last-failure")
async def last_failure(request: Request) -> Response:
    gateway, _ = _context(request)
    return Response(200, content=Content(JSON, jsontext.encode(gateway.upstreams.recorder.last_failure)))


@router.route("*", methods=["GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "HEAD"])
async def not_found(request: Request) -> Response:
    message = "There is no such endpoint. The gateway serves /v1/responses, /v1/messages, /v1/models and /health."
    return _error(request, Failure(Code.INVALID_REQUEST, message), 404)


def _context(request: Request) -> tuple[Gateway, Connection]:
    context: tuple[Gateway, Connection] = request.scope["state"]  # type: ignore[typeddict-item]
    return context


async def _json(request: Request, body: Awaitable[bytes]) -> Response:
    try:
        return Response(200, content=Content(JSON, await body))
    except Failure as failure:
        return _error(request, failure)
    except Gone:
        return Response(204)  # Nobody is left to get it.


def _error(request: Request, failure: Failure, status: int | None = None) -> Response:
    """Return a failure in the shape of the protocol that the request's path belongs to."""
    is_messages = guard.is_messages_path(request.scope["path"])
    shape = MessagesCaller(_context(request)[1].headers).http_error if is_messages else http_error
    usual_status, headers, body = shape(failure)
    pairs = [(name.encode(), value.encode()) for name, value in headers.items() if name != "content-type"]
    return Response(status or usual_status, pairs, Content(JSON, body))
