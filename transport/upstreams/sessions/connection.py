"""A CLI in its private folder, read one message at a time."""

import os
import shutil
from collections.abc import Callable, Mapping, Sequence
from typing import Generic, Protocol, TypeVar

from translate.upstreams.sessions import refusals
from transport.host.home import Home
from transport.upstreams.driver import Sink
from transport.upstreams.sessions.folder import Folder
from transport.upstreams.sessions.process import Process

M = TypeVar("M", covariant=True)

START_SECONDS = 60
DELIVERY_SECONDS = 15
INTERRUPT_SECONDS = 2


class Framing(Protocol[M]):
    """Splits a CLI's output into messages."""

    def feed(self, chunk: bytes) -> None: ...

    def next(self) -> M | None: ...


def find_program(command: str, env: Mapping[str, str], home: Home) -> str | None:
    """Return the CLI's path, or None. The path is absolute, because the CLI starts in a folder of its own."""
    found = shutil.which(home.program(command), path=env.get("PATH"))
    return found and os.path.abspath(found)


class CliConnection(Generic[M]):
    """Runs a CLI in a private folder, and reads its output as messages.

    Only one task may read at a time. Cancelling that task loses no message.
    """

    def __init__(self, program: str, framing: Framing[M], home: Home) -> None:
        self.process = Process()
        self._program = program  # The CLI's name in error messages.
        self._framing = framing
        self._home = home
        self._folder: Folder | None = None

    @property
    def folder(self) -> Folder:
        self._folder = self._folder or Folder(self._home.sessions)
        return self._folder

    async def start(self, argv: Sequence[str], env: Mapping[str, str]) -> None:
        await self.process.start(argv, env, self.folder)

    async def receive(self) -> M:
        """Return the next message, or raise a Failure when the output has ended or cannot be read."""
        while (message := self._framing.next()) is None:
            await self._fill()
        return message

    async def stream(self, handle: Callable[[M], None], sink: Sink) -> None:
        """Hand over messages until the reply has ended. What arrived together reaches the caller in one write.

        Output that the framing skips, such as a CLI's own heartbeat, does not restart the silence timer.
        """
        while not sink.translation.ended:
            if (message := self._framing.next()) is None:
                await sink.flush()
                message = await self.receive()
            handle(message)

    async def close(self) -> None:
        await self.process.close()
        if self._folder:
            self._folder.remove()
            self._folder = None

    async def _fill(self) -> None:
        if not (chunk := await self.process.read()):
            raise refusals.died(self._program)
        self._framing.feed(chunk)
