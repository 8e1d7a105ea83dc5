"""The HTTP routes."""

import os
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from blacksheep import Application, Content, Request, Response, Router

from server.web.admission import Load
from server.web.caller import Caller, Message, Receive, Send
from server.web.responses import Responder
from translate.callers import guard
from translate.callers.responses.bodies import http_error
from translate.callers.responses.overflows import Overflows
from translate.core import jsontext
from translate.core.failures import Code, Failure
from translate.records.status import Status
from transport.drivers import Upstreams
from transport.host.instance import environment_digest, installed_version
from transport.registry import Registry

JSON = b"application/json"

router = Router()


@dataclass
class Gateway:
    """What all requests share."""

    registry: Registry
    upstreams: Upstreams
    token: str
    on_demand: bool
    load: Load = field(default_factory=Load)
    overflows: Overflows = field(default_factory=Overflows)
    started_at: float = field(default_factory=time.time)


async def make_app(gateway: Gateway) -> Callable[[Message, Receive, Send], Awaitable[None]]:
    """Return blacksheep behind a wrapper that gives the streaming route the connection itself."""
    app = Application(router=router, show_error_details=False)
    app.middlewares.append(check_caller)
    await app.start()  # type: ignore[no-untyped-call]

    async def wrapper(scope: Message, receive: Receive, send: Send) -> None:
        caller = Caller(scope, receive, send)
        scope["state"] = gateway, caller
        await app(scope, receive, caller.send_unless_answered)

    return wrapper


async def check_caller(request: Request, handler: Callable[[Request], Awaitable[Response]]) -> Response:
    gateway, caller = _context(request)
    try:
        guard.check_caller(request.method, request.scope["path"], caller.headers, gateway.token)
    except Failure as failure:
        return _error(failure)
    return await handler(request)


@router.post("/v1/responses")
async def responses(request: Request) -> Response:
    gateway, caller = _context(request)
    await Responder(caller, gateway.registry, gateway.upstreams, gateway.overflows).serve(gateway.load)
    return Response(204)  # Never sent: the responder has answered, or the caller has gone.


@router.get("/v1/responses")
async def no_websocket(request: Request) -> Response:
    """On 426, and on nothing else, Codex falls back to HTTP at once."""
    status = 426 if request.headers.contains(b"upgrade") else 405
    return _error(Failure(Code.INVALID_REQUEST, "The gateway serves no WebSocket. Use POST /v1/responses."), status)


@router.get("/v1/models")
async def models(request: Request) -> Response:
    gateway, caller = _context(request)
    gateway.registry.reload()
    catalog = await gateway.registry.settled_catalog()
    headers = [(b"etag", catalog.etag.encode())]
    if caller.headers.get("if-none-match") == catalog.etag:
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
        version=installed_version(),
        pid=os.getpid(),
        started_at=gateway.started_at,
        on_demand=gateway.on_demand,
        environment=environment_digest(registry.settings.config),
        discovering=registry.discovering,
        requests=gateway.load.requests,
        config_problem=registry.config_problem,
        providers=registry.provider_statuses(),
        sessions=gateway.upstreams.sessions.statuses(),
    )
    return Response(200, content=Content(JSON, jsontext.encode(report)))


@router.route("*", methods=["GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "HEAD"])
async def not_found(request: Request) -> Response:
    message = "There is no such route. The gateway serves POST /v1/responses, GET /v1/models and GET /health."
    return _error(Failure(Code.INVALID_REQUEST, message), 404)


def _context(request: Request) -> tuple[Gateway, Caller]:
    context: tuple[Gateway, Caller] = request.scope["state"]  # type: ignore[typeddict-item]
    return context


def _error(failure: Failure, status: int | None = None) -> Response:
    usual_status, headers, body = http_error(failure)
    pairs = [(name.encode(), value.encode()) for name, value in headers.items() if name != "content-type"]
    return Response(status or usual_status, pairs, Content(JSON, body))
