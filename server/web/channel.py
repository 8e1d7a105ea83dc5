"""Sends a translation's output to its caller, and keeps watch on the time and the connection meanwhile."""

import asyncio
import time
from collections.abc import Coroutine
from typing import Any

from server.web.connection import Connection
from translate.core import failures
from translate.core.config import Config
from translate.pipeline import Translation
from transport.host.deadlines import OVERSLEPT_SECONDS


class Channel:
    """The caller's end of one request, as a driver sees it."""

    def __init__(self, translation: Translation, connection: Connection) -> None:
        self.translation = translation
        self._connection = connection
        self._heard_at = self._sent_at = 0.0
        self._is_sending = False
        self._is_flushing = False  # The upstream is not read meanwhile, so it cannot be heard.

    async def flush(self) -> None:
        self._is_flushing = True
        try:
            await self.send()
        finally:
            self._is_flushing, self._heard_at = False, time.monotonic()

    async def supervise(self, inference: Coroutine[Any, Any, None], config: Config) -> None:
        """Run an inference, with heartbeats, until it ends, the upstream stays silent or the caller leaves.

        The count of silence starts again after a sleep of the machine, and after a caller's pause in reading.
        If the inference raises a Failure, so does this.
        """
        self._heard_at = self._sent_at = due = time.monotonic()
        work, gone = asyncio.create_task(inference), asyncio.create_task(self._connection.wait_until_gone())
        try:
            while not (work.done() or gone.done()):
                now = time.monotonic()
                if self._is_flushing or now - due > OVERSLEPT_SECONDS:
                    self._heard_at = now
                silence_left = self._heard_at + config.upstream_silence_seconds - now
                if silence_left <= 0:
                    # Failing the request first lets the driver tell this from a hang-up.
                    self.translation.fail(failures.silent(config.upstream_silence_seconds))
                    return
                if now - self._sent_at >= config.heartbeat_seconds:
                    await self._heartbeat()
                wait = min(silence_left, self._sent_at + config.heartbeat_seconds - now)
                due = time.monotonic() + wait
                await asyncio.wait((work, gone), timeout=wait, return_when=asyncio.FIRST_COMPLETED)
            # Codex hangs up right after the last event, which must not cancel the inference.
            if work.done() or self.translation.ended:
                await work
        finally:
            gone.cancel()
            if work.cancel():
                await asyncio.wait((work,))
                _ = work.cancelled() or work.exception()  # Fetching a late failure stops asyncio from logging it.

    async def send(self) -> None:
        """Send what is ready by now."""
        if (output := self.translation.take_output()) is None:
            return
        self._is_sending, self._sent_at = True, time.monotonic()
        try:
            if output.head:
                await self._connection.send_head(*output.head)
            await self._connection.send_body(output.data, is_last=output.is_last)
        finally:
            self._is_sending = False

    async def _heartbeat(self) -> None:
        self._sent_at = time.monotonic()
        if not self._is_sending:
            self.translation.heartbeat()
            await self.send()
