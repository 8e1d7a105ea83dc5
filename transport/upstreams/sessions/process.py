"""A CLI as a process group with two pipes."""

import asyncio
import contextlib
import signal
import subprocess
from collections.abc import Mapping, Sequence
from typing import cast

from transport.host.processes import signal_group
from transport.host.programs import Watchdog
from transport.upstreams.sessions.folder import Folder

WORK_FOLDER = "work"
MAX_UNREAD_BYTES = 256 * 1024
TERMINATE_SECONDS = 5  # Claude Code takes up to 2 to finish renewing its login, which a kill could lose.
# After the exit, a process outside the group may still keep the output open.
SILENCE_SECONDS = 0.5
DRAIN_SECONDS = 5


class Process(asyncio.SubprocessProtocol):
    """Runs a CLI in a process group of its own, and buffers its output.

    Its input is never closed, because a CLI would then fail its open tool calls and call the model again.
    If the gateway dies, a watchdog holds that input open until it has killed the group.
    """

    def __init__(self) -> None:
        self._transport: asyncio.SubprocessTransport | None = None
        self._watchdog: Watchdog | None = None
        self._unread = bytearray()
        self._news = asyncio.Event()
        self._exited = asyncio.Event()
        self._output_ended = False
        self._is_paused = False
        self._drain_until = 0.0
        self._drain_timer: asyncio.TimerHandle | None = None

    async def start(self, argv: Sequence[str], env: Mapping[str, str], folder: Folder) -> None:
        with folder.lock_for_child() as lock:
            transport, _ = await asyncio.get_running_loop().subprocess_exec(
                lambda: self,
                *argv,
                env={**env, "TMPDIR": str(folder.subfolder("tmp"))},
                cwd=folder.subfolder(WORK_FOLDER),
                stderr=subprocess.DEVNULL,
                start_new_session=True,
                pass_fds=[lock],
            )
        self._transport = transport
        if not self._exited.is_set() and (cli_input := self._pipe(0)):
            self._watchdog = Watchdog(transport.get_pid(), holding=_descriptor_of(cli_input))
        folder.note_group(transport.get_pid())

    @property
    def is_alive(self) -> bool:
        return self._transport is not None and not (self._exited.is_set() or self._output_ended)

    def send(self, data: bytes) -> None:
        """Write to the CLI's input. Writing to a dead process does nothing, and the next `read` shows that it ended."""
        if data and self.is_alive and (pipe := self._pipe(0)):
            cast(asyncio.WriteTransport, pipe).write(data)

    async def read(self) -> bytes:
        """Return what has arrived, or nothing at the end. While nobody reads, the CLI is made to wait."""
        while not (self._unread or self._output_ended):
            self._news.clear()
            await self._news.wait()
        data, self._unread = bytes(self._unread), bytearray()
        self._pause(False)
        return data

    def kill(self) -> None:
        self._signal(signal.SIGKILL)

    async def terminate(self) -> None:
        """Send SIGTERM, and give the CLI a moment to clean up after itself."""
        self._signal(signal.SIGTERM)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(TERMINATE_SECONDS):
                await self._wait_for_exit()

    async def close(self) -> None:
        self.kill()
        await self._wait_for_exit()
        self._end_output()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.SubprocessTransport, transport)

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self._unread += data
        self._news.set()
        self._pause(len(self._unread) > MAX_UNREAD_BYTES and not self._exited.is_set())
        if self._exited.is_set():
            self._end_output_soon()

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        if fd == 1:
            self._output_ended = True
            self._news.set()

    def process_exited(self) -> None:
        self.kill()  # This ends any children that it left.
        if self._watchdog:
            self._watchdog.close()
        self._exited.set()
        self._pause(False)
        self._drain_until = asyncio.get_running_loop().time() + DRAIN_SECONDS
        self._end_output_soon()

    async def _wait_for_exit(self) -> None:
        if self._transport:
            await self._exited.wait()

    def _signal(self, number: int) -> None:
        if self._transport and not self._exited.is_set():  # Afterwards the id may be someone else's.
            signal_group(self._transport.get_pid(), number)

    def _pipe(self, descriptor: int) -> asyncio.BaseTransport | None:
        pipe = self._transport and self._transport.get_pipe_transport(descriptor)
        return pipe if pipe and not pipe.is_closing() else None

    def _pause(self, wanted: bool) -> None:
        if wanted != self._is_paused and (pipe := cast(asyncio.ReadTransport | None, self._pipe(1))):
            self._is_paused = wanted
            (pipe.pause_reading if wanted else pipe.resume_reading)()

    def _end_output_soon(self) -> None:
        loop = asyncio.get_running_loop()
        if self._drain_timer:
            self._drain_timer.cancel()
        self._drain_timer = loop.call_at(min(loop.time() + SILENCE_SECONDS, self._drain_until), self._end_output)

    def _end_output(self) -> None:
        if self._drain_timer:
            self._drain_timer.cancel()
        self._output_ended = True
        self._news.set()
        if self._transport:
            self._transport.close()


def _descriptor_of(pipe: asyncio.BaseTransport) -> int:
    """Return a pipe's file descriptor. The server's loop, uvloop, calls it a socket, and the commands' loop a pipe."""
    return int((pipe.get_extra_info("pipe") or pipe.get_extra_info("socket")).fileno())
