"""One Copilot CLI process: its start, requests to its JSON-RPC server, and its end."""

import asyncio
import contextlib
import itertools
import os
from collections.abc import AsyncIterator, Callable, Sequence

from translate.core.config import CliProvider
from translate.core.failures import Failure
from translate.core.models import Models
from translate.upstreams.copilot import PROGRAM, handshake, launch, rpc
from translate.upstreams.copilot.rpc import Message, Request
from translate.upstreams.sessions import refusals
from transport.host.home import Home
from transport.upstreams.sessions.connection import START_SECONDS, CliConnection, find_program


@contextlib.asynccontextmanager
async def starting() -> AsyncIterator[None]:
    """Limit the time that the CLI's start may take, and turn a timeout or an OSError into a Failure."""
    try:
        async with asyncio.timeout(START_SECONDS):
            yield
    except (OSError, TimeoutError) as error:
        raise refusals.start_failed(PROGRAM, error) from None


class CopilotCli:
    """Starts one Copilot CLI process, and exchanges JSON-RPC messages with it."""

    def __init__(self, home: Home) -> None:
        self.connection: CliConnection[Message] = CliConnection(PROGRAM, rpc.Frames(), home)
        # The listener gets every message that is not an awaited reply, and may raise a Failure.
        self.listener: Callable[[Message], None] = lambda message: None
        self._home = home
        self._numbers = itertools.count(1)
        self._has_started = False

    async def start(self, provider: CliProvider) -> Models:
        """Start the CLI, and return the models of the plan that it is signed in to. Call this within `starting`."""
        env = launch.environment(os.environ, provider)
        program = find_program(provider.command, env, self._home)
        if program is None:
            raise refusals.missing(provider)
        await self.connection.start([program, *launch.arguments(str(self.connection.folder.subfolder("logs")))], env)
        self._has_started = True
        try:
            greeting = await self.ask(handshake.CONNECT)
        except Failure:
            raise refusals.start_failed(PROGRAM) from None
        handshake.check_protocol(greeting)
        if not handshake.is_signed_in(await self.ask(handshake.LOGIN_STATUS)):
            raise handshake.login_failure(await self.ask(handshake.LOGIN_ERRORS))
        return handshake.read_models(await self.ask(handshake.LIST_MODELS))

    async def ask(self, request: Request) -> Message:
        (reply,) = await self.ask_all([request])
        return reply

    async def ask_all(self, requests: Sequence[Request]) -> list[Message]:
        """Send the requests together, and return their replies in the order in which they came."""
        numbered = {next(self._numbers): request for request in requests}
        self.connection.process.send(b"".join(itertools.starmap(rpc.encode, numbered.items())))
        replies: list[Message] = []
        while len(replies) < len(numbered):
            message = await self.connection.receive()
            if message.method is None and message.id in numbered:
                replies.append(message)
            else:
                self.attend(message)
        return replies

    def attend(self, message: Message) -> None:
        """Pass a message to the listener, and decline it if it is a request from the CLI."""
        self.listener(message)
        if message.asks_the_host:
            self.connection.process.send(rpc.decline(message))

    async def listen(self) -> None:
        """Read messages until the output ends or the listener raises a Failure."""
        with contextlib.suppress(Failure):
            while True:
                self.attend(await self.connection.receive())

    async def close(self) -> None:
        """Kill the CLI, read its output to the end and remove its folder.

        The output ends only when the npm launcher's child has ended too, so nothing writes to the folder later.
        """
        self.connection.process.kill()
        try:
            if self._has_started:
                await self.listen()
        finally:
            await self.connection.close()
