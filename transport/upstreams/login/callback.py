"""The two ways in which the browser's last address comes back: to a loopback port, or pasted by the user."""

import asyncio
import contextlib
import os
import threading
from collections.abc import AsyncIterator, Callable

from aiohttp import web

from translate.upstreams.login.sign_in import CALLBACK_PATH

Offer = Callable[[str], bool]
"""Takes a callback's address, and tells whether it belongs to this sign-in."""

_STDIN = 0


@contextlib.asynccontextmanager
async def listen(offer: Offer) -> AsyncIterator[int]:
    """Listen for the browser's callback on a free loopback port, and yield that port."""

    async def answer(request: web.BaseRequest) -> web.Response:
        if request.path != CALLBACK_PATH:
            return web.Response(status=404)
        if not offer(request.raw_path):
            return web.Response(status=400, text="This page belongs to another sign-in attempt.")
        return web.Response(text="You can close this page. The terminal shows the result.")

    runner = web.ServerRunner(web.Server(answer, access_log=None), shutdown_timeout=1)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        yield runner.addresses[0][1]
    finally:
        await runner.cleanup()


def watch_stdin(offer: Offer) -> None:
    """Pass each pasted line to `offer`. A thread reads them, because the event loop cannot watch a regular file."""
    loop = asyncio.get_running_loop()

    def read_lines() -> None:
        # Unbuffered: a thread that waits inside `sys.stdin` holds a lock that the interpreter needs to exit.
        with contextlib.suppress(OSError, RuntimeError), os.fdopen(_STDIN, "rb", 0, closefd=False) as stdin:
            for line in filter(bytes.strip, stdin):
                loop.call_soon_threadsafe(offer, line.decode(errors="replace"))

    threading.Thread(target=read_lines, daemon=True).start()
