"""The way from a reply to its caller, and the watch that is kept meanwhile."""

import asyncio
import time
from collections.abc import Coroutine
from typing import Any

from server.web.caller import Caller
from translate.callers.reply import Reply
from translate.callers.responses.bodies import http_error
from translate.core import failures, jsontext
from translate.core.config import Config

_STREAM_HEAD = {"content-type": "text/event-stream", "cache-control": "no-cache"}


class Channel:
    """A stream's head waits for the upstream's, or for the first heartbeat, so that an error can still be HTTP's."""

    def __init__(self, reply: Reply, caller: Caller, *, streams: bool, headers: dict[str, str]) -> None:
        self.reply = reply
        self.headers = headers
        self.session_reason: str | None = None
        self._caller = caller
        self._streams = streams
        self._heard_at = self._sent_at = time.monotonic()
        self._is_sending = False
        self._is_answered = False

    async def flush(self) -> None:
        self._heard_at = time.monotonic()
        await self.send()

    async def supervise(self, inference: Coroutine[Any, Any, None], config: Config) -> None:
        """Run an inference until it ends, the upstream stays silent or the caller leaves. Raises its Failure."""
        work, gone = asyncio.create_task(inference), asyncio.create_task(self._caller.wait_until_gone())
        try:
            while not (work.done() or gone.done()):
                now = time.monotonic()
                silence_left = self._heard_at + config.upstream_silence_seconds - now
                if silence_left <= 0:
                    # Failing the reply first lets the driver tell this from a hang-up.
                    self.reply.fail(failures.silent(config.upstream_silence_seconds))
                    return
                if now - self._sent_at >= config.heartbeat_seconds:
                    await self._heartbeat()
                wait = min(silence_left, self._sent_at + config.heartbeat_seconds - now)
                await asyncio.wait((work, gone), timeout=wait, return_when=asyncio.FIRST_COMPLETED)
            if work.done() or self.reply.ended:  # Codex hangs up right after the last event. That cancels nothing.
                await work
        finally:
            gone.cancel()
            if work.cancel():
                await asyncio.wait((work,))
                _ = work.cancelled() or work.exception()  # A failure that meets a cancellation is no news.

    async def send(self) -> None:
        """Send what the reply holds by now."""
        reply, caller = self.reply, self._caller
        if self._is_answered:
            return
        data, is_last = reply.writer.take(), reply.ended
        self._is_answered = is_last
        if reply.failure and not caller.has_head and (reply.failure.plain_http or not self._streams):
            status, headers, body = http_error(reply.failure)
            await caller.respond(status, self.headers | headers, body)
        elif self._streams and data:
            self._is_sending, self._sent_at = True, time.monotonic()
            try:
                if not caller.has_head:
                    await caller.send_head(200, self.headers | _STREAM_HEAD)
                await caller.send_body(data, is_last=is_last)
            finally:
                self._is_sending = False
        elif is_last:
            body = jsontext.encode(reply.writer.response)
            await caller.respond(200, self.headers | {"content-type": "application/json"}, body)

    async def _heartbeat(self) -> None:
        self._sent_at = time.monotonic()
        if self._streams and not (self._is_sending or self.reply.ended):
            self.reply.writer.heartbeat()
            await self.send()
