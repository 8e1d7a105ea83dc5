"""One conversation with the Claude Code CLI."""

import asyncio
import contextlib
import uuid
from collections.abc import Callable
from datetime import datetime

from translate.core.failures import Failure
from translate.core.jsontext import Json
from translate.upstreams.claude import PROGRAM, handshake, lines, prompt
from translate.upstreams.claude.lines import Line, RateLimit, Stream, TurnResult
from translate.upstreams.claude.reader import ClaudeReader, is_unasked_work, survives_interrupt
from translate.upstreams.sessions import refusals
from translate.upstreams.sessions.continuation import Step
from translate.upstreams.sessions.request import SessionRequest
from transport.host.home import Home
from transport.upstreams.claude.cli import ClaudeCli
from transport.upstreams.driver import Sink
from transport.upstreams.sessions.connection import DELIVERY_SECONDS, INTERRUPT_SECONDS

LINGER_SECONDS = 0.1


class ClaudeSession:
    """A session of the pool that runs on one Claude Code process."""

    def __init__(
        self, home: Home, observe: Callable[[Line], None], is_on_extra_usage: Callable[[], bool] = lambda: False
    ) -> None:
        # `observe` gets the lines that matter beyond one request: the plan's limits and the model's context window.
        self._cli = ClaudeCli(home, observe)
        self._is_on_extra_usage = is_on_extra_usage
        self._is_idle = True
        self._lingers = False
        self._is_interruptible = False

    @property
    def is_alive(self) -> bool:
        return self._cli.connection.process.is_alive

    async def answer(self, request: SessionRequest, step: Step, sink: Sink) -> bool:
        self._is_interruptible = False
        if step.earlier is None:
            await self._cli.start(request.provider, request)
        self._is_idle = False
        await self._deliver(request, step)
        reader = ClaudeReader(request, datetime.astimezone, on_extra_usage=self._is_on_extra_usage())
        receive = sink.translation.listen(reader)

        seen: set[type] = set()

        def handle(line: Line) -> None:
            if not isinstance(line, Stream):
                seen.add(type(line))
                self._cli.attend(line)
            receive(line)

        try:
            await self._cli.connection.stream(handle, sink)
        except Failure:
            self._kill_unless_idle(is_idle=reader.is_idle_after_failure)
            raise
        finally:
            self._is_interruptible = not reader.has_calls
        self._kill_unless_idle(is_idle=reader.is_idle)
        self._lingers = not request.live_thread
        if self._lingers and self._is_idle and seen.isdisjoint((RateLimit, TurnResult)):
            await self._wait_for_limits(reader)
        return self._is_idle

    async def interrupt(self) -> bool:
        """Stop a cancelled answer, and return whether the session can go on.

        It cannot after a tool call that the caller never got, because the call would stay in the CLI's history.
        """
        if not self._is_interruptible:
            return False
        self._cli.send_control(handshake.INTERRUPT)
        with contextlib.suppress(TimeoutError, Failure):
            async with asyncio.timeout(INTERRUPT_SECONDS):
                self._is_idle = survives_interrupt(await self._read_to_result()) and not self._cli.tools.has_open_calls
        return self._is_idle

    async def watch(self) -> None:
        await self._read_to_unasked_work()
        self._kill_unless_idle(is_idle=False)

    async def close(self) -> None:
        self._kill_unless_idle(is_idle=self._is_idle)
        if self._lingers:  # The CLI reports the model's context window just after the answer.
            with contextlib.suppress(TimeoutError, Failure):
                async with asyncio.timeout(LINGER_SECONDS):
                    self._kill_unless_idle(is_idle=isinstance(await self._read_to_unasked_work(), TurnResult))
        await self._cli.close()

    async def _wait_for_limits(self, reader: ClaudeReader) -> None:
        """Learn whether a one-shot answer was paid extra usage, which a new CLI tells just after the answer.

        This comes before the answer's end is sent, because a caller that has the end may hang up or ask again.
        """
        with contextlib.suppress(TimeoutError, Failure):
            async with asyncio.timeout(LINGER_SECONDS):
                while not isinstance(line := await self._cli.receive(), RateLimit):
                    if is_unasked_work(line):
                        self._kill_unless_idle(is_idle=isinstance(line, TurnResult))
                        self._lingers = False
                        return
                reader.read(line)

    def _kill_unless_idle(self, *, is_idle: bool) -> None:
        """Kill a CLI that is about to call the model unasked. Only SIGKILL is fast enough for that."""
        self._is_idle = is_idle
        if not is_idle:
            self._cli.connection.process.kill()

    async def _deliver(self, request: SessionRequest, step: Step) -> None:
        content, settings = prompt.content(request, step), prompt.changed_settings(request, step)
        message = lines.user(content, str(uuid.uuid4())) if content else b""
        if step.results:
            # The model sees the text together with the tool results only if the CLI has queued the text first.
            # A reply to any control request proves that it has.
            self._cli.send(message)
            if message or settings:
                await self._apply(settings)
            self._cli.send(self._cli.tools.deliver(step.results))
        else:
            if settings:
                await self._apply(settings)
            self._cli.send(message)

    async def _apply(self, settings: Json) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(DELIVERY_SECONDS):
                if (await self._cli.ask(handshake.apply_settings(settings))).subtype == "success":
                    return
        raise refusals.delivery_failed(PROGRAM)

    async def _read_to_unasked_work(self) -> Line:
        while not is_unasked_work(line := await self._cli.receive()):
            pass
        return line

    async def _read_to_result(self) -> list[Line]:
        seen = [await self._cli.receive()]
        while not isinstance(seen[-1], TurnResult):
            seen.append(await self._cli.receive())
        return seen
