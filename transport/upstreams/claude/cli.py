"""One Claude Code process: its start, and requests on its control channel."""

import asyncio
import itertools
import os
from collections.abc import Callable, Sequence
from pathlib import Path

from translate.core.config import CliProvider
from translate.core.failures import Failure
from translate.core.jsontext import Json
from translate.upstreams.claude import PROGRAM, handshake, launch, lines
from translate.upstreams.claude.lines import ControlRequest, ControlResponse, Line, Outcome
from translate.upstreams.claude.tool_server import ToolServer
from translate.upstreams.sessions import refusals
from translate.upstreams.sessions.request import SessionRequest
from transport.host.home import Home
from transport.host.programs import output_of
from transport.upstreams.claude import roster
from transport.upstreams.sessions.connection import START_SECONDS, CliConnection, find_program


class ClaudeCli:
    """Starts one Claude Code process, and exchanges lines with it."""

    def __init__(
        self, home: Home, observe: Callable[[Line], None] = lambda line: None, framing: lines.Lines | None = None
    ) -> None:
        self.connection: CliConnection[Line] = CliConnection(PROGRAM, framing or lines.Lines(), home)
        self.tools = ToolServer([])
        self._home = home
        self._observe = observe
        self._numbers = itertools.count(1)
        self._config_folder: Path | None = None

    async def start(
        self,
        provider: CliProvider,
        request: SessionRequest | None = None,
        *,
        arguments: Sequence[str] = launch.LOCKED_DOWN,
    ) -> handshake.Greeting:
        """Start the CLI, check its version and account, and return its greeting.

        Without a request it gets `arguments`. With the default ones it can only be asked about itself.
        """
        env = launch.environment(os.environ, provider, request)
        program = find_program(provider.command, env, self._home)
        if program is None:
            raise refusals.missing(provider)
        self._config_folder = roster.config_folder(env)
        try:
            async with asyncio.timeout(START_SECONDS):
                # The CLI would leave a folder of logs in the user's cache for each session.
                private_cache = {"XDG_CACHE_HOME": str(self.connection.folder.subfolder("cache"))}
                command = [program, *(self._arguments(request) if request else arguments)]
                await self.connection.start(command, env | private_cache)
                greeting = handshake.read_greeting(await self.ask(handshake.INITIALIZE))
        except (OSError, TimeoutError, Failure) as error:
            self.connection.process.kill()
            handshake.check_version(await _version(program, env))  # An old CLI exits on flags that it lacks.
            raise refusals.start_failed(PROGRAM, error) from None
        handshake.check_version(greeting.claude_code_version or await _version(program, env))
        handshake.check_account(greeting.account)
        return greeting

    def send(self, data: bytes) -> None:
        self.connection.process.send(data)

    def send_control(self, control: Json) -> str:
        request_id = f"r{next(self._numbers)}"
        self.send(lines.control_request(request_id, control))
        return request_id

    async def ask(self, control: Json) -> Outcome:
        request_id = self.send_control(control)
        while True:
            line = await self.receive()
            if isinstance(line, ControlResponse) and line.response.request_id == request_id:
                return line.response

    async def receive(self) -> Line:
        line = await self.connection.receive()
        self.attend(line)
        return line

    def attend(self, line: Line) -> None:
        """Answer a line that is a control request, and pass any other to the observer.

        This also runs between requests.
        """
        if isinstance(line, ControlRequest):
            self.send(self.tools.serve(line))
        else:
            self._observe(line)

    async def close(self) -> None:
        """End the CLI and clean up. It gets SIGTERM first, because it may be writing its settings or its login."""
        try:
            await self.connection.process.terminate()
        finally:
            await self.connection.close()
            if self._config_folder:
                roster.strike_ended(self._config_folder, self._home.sessions)

    def _arguments(self, request: SessionRequest) -> list[str]:
        self.tools = ToolServer(request.toolbox.functions)
        return launch.arguments(request, str(self.connection.folder.write("system-prompt", request.system.encode())))


async def _version(program: str, env: dict[str, str]) -> str:
    return (await output_of([program, "--version"], env, seconds=5) or b"").decode(errors="replace")
