"""The server process, from its socket to its end."""

import asyncio
import contextlib
import gc
import signal
import socket
import time

import uvicorn
import uvloop

from server.web.app import Gateway, make_app
from server.web.protocol import BoundedProtocol
from translate.core.user_error import UserError
from transport.drivers import Upstreams
from transport.host import presence, revival
from transport.host.home import Home
from transport.host.leases import has_clients
from transport.host.log import log, start_logging
from transport.registry import Registry
from transport.upstreams.sessions.folder import remove_leftovers

TICK_SECONDS = 1
LINGER_SECONDS = 60
SHUTDOWN_SECONDS = 2


def run(home: Home, *, on_demand: bool) -> None:
    # The port and its record are held until the clean-up is over, so that a next server starts only after it.
    with contextlib.ExitStack() as held:
        uvloop.run(_serve(home, on_demand, held))


async def _serve(home: Home, on_demand: bool, held: contextlib.ExitStack) -> None:
    async with Upstreams(home) as upstreams:
        registry = Registry(upstreams)
        port = registry.settings.config.port
        gateway = Gateway(registry, upstreams, home.token(), port, on_demand)
        listener = held.enter_context(_listen(port))
        held.enter_context(presence.announced(home, port, on_demand=on_demand))
        start_logging(home)
        server = await _http_server(gateway)
        # uvicorn raises the signal again when it is done, which would end the process before the clean-up below.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, server.handle_exit)
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # `nohup` has it ignored.
            signal.signal(signal.SIGHUP, server.handle_exit)
        remove_leftovers(home.sessions)
        upstreams.codex.keep_in(home.codex_facts_file)
        registry.start_due_discoveries()
        held.enter_context(revival.revived_after_death(home, port))
        log.info("Listening on http://127.0.0.1:%d/v1", port)
        gc.freeze()  # What start-up made lives for ever, and would be walked by every full collection.
        housekeeping = asyncio.create_task(_keep_house(server, gateway))
        try:
            await server.serve([listener.dup()])
        finally:
            housekeeping.cancel()
            await registry.close()


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port), backlog=1024)
    except OSError as error:
        advice = "`gateway status` shows whether a gateway has it; otherwise set another `port` in gateway.toml."
        raise UserError(f"Port {port} cannot be used ({error.strerror}). {advice}") from None


async def _http_server(gateway: Gateway) -> uvicorn.Server:
    config = uvicorn.Config(
        await make_app(gateway),
        interface="asgi3",
        http=BoundedProtocol,
        ws="none",
        lifespan="off",
        log_config=None,
        log_level="error",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=120,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    return uvicorn.Server(config)


async def _keep_house(server: uvicorn.Server, gateway: Gateway) -> None:
    """Reload the settings and start due discoveries on each tick.

    This also ends an on-demand server a while after the last `gateway codex` has ended.
    """
    needed_at = time.monotonic()
    while True:
        await asyncio.sleep(TICK_SECONDS)
        gateway.registry.reload()
        gateway.registry.start_due_discoveries()
        gateway.upstreams.caps.follow(gateway.registry.index)
        if not gateway.on_demand or gateway.load.requests or has_clients(gateway.upstreams.home):
            needed_at = time.monotonic()
        elif time.monotonic() - needed_at > LINGER_SECONDS:
            server.should_exit = True
