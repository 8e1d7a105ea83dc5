"""One conversation with the Copilot CLI."""

import asyncio
import contextlib
import uuid
from collections.abc import Callable, Mapping

import pybase64

from translate.core.failures import Failure
from translate.upstreams.copilot import PROGRAM, errors, handshake, launch, prompt, rpc
from translate.upstreams.copilot.reader import CopilotReader, is_unasked_work
from translate.upstreams.copilot.rpc import Message, Request
from translate.upstreams.copilot.wire import Quotas
from translate.upstreams.sessions import refusals
from translate.upstreams.sessions.continuation import Step
from translate.upstreams.sessions.request import SessionRequest
from transport.host.home import Home
from transport.upstreams.copilot.cli import CopilotCli, starting
from transport.upstreams.copilot.spares import Spare
from transport.upstreams.driver import Sink
from transport.upstreams.sessions.connection import INTERRUPT_SECONDS
from transport.upstreams.sessions.process import WORK_FOLDER

DELIVERY_SECONDS = 60  # The CLI takes seconds to scale down each large image.


class CopilotSession:
    """A session of the pool that runs on one Copilot CLI process."""

    def __init__(self, home: Home, report_quotas: Callable[[Quotas], None], spare: Spare | None) -> None:
        self._spare = spare
        self._cli = spare.cli if spare else CopilotCli(home)
        self._id = str(uuid.uuid4())
        self._report_quotas = report_quotas
        self._pending: Mapping[str, str] = {}
        self._is_open = False

    @property
    def is_alive(self) -> bool:
        return self._cli.connection.process.is_alive

    async def answer(self, request: SessionRequest, step: Step, sink: Sink) -> bool:
        reader = CopilotReader(request)
        self._cli.listener = sink.translation.listen(reader)
        try:
            if step.earlier is None:
                await self._open(request)
            await self._deliver(prompt.delivery(request, step, self._id, self._pending))
            await self._cli.connection.stream(self._cli.attend, sink)
        except Failure:
            self._cli.connection.process.kill()  # Only this is fast enough to stop a retry, a continuation or a repair.
            raise
        finally:
            self._cli.listener = reader.read_usage_only
            self._report_quotas(reader.quotas)
        self._pending = reader.pending
        return True

    async def interrupt(self) -> bool:
        """Abort a cancelled answer and return False, since an aborted session forgets text that the caller has seen."""
        if self._is_open:
            with contextlib.suppress(TimeoutError, Failure):
                async with asyncio.timeout(INTERRUPT_SECONDS):
                    await self._cli.ask(Request("session.abort", {"sessionId": self._id}))
        return False

    async def watch(self) -> None:
        self._cli.listener = self._stop_unasked_work
        await self._cli.listen()

    async def close(self) -> None:
        await (self._spare or self._cli).close()

    async def _open(self, request: SessionRequest) -> None:
        async with starting():
            models = await (self._spare.models() if self._spare else self._cli.start(request.provider))
            handshake.check_offered(request, models)
            config, work = (str(self._cli.connection.folder.subfolder(name)) for name in ("config", WORK_FOLDER))
            for rpc_request in launch.open_session(request, self._id, config, work):
                if not rpc.confirms(await self._cli.ask(rpc_request)):
                    raise errors.session_not_opened()
        self._is_open = True

    async def _deliver(self, delivery: prompt.Delivery) -> None:
        try:
            for name, image in delivery.files.items():
                self._cli.connection.folder.write(f"{WORK_FOLDER}/{name}", pybase64.b64decode(image.base64))
            async with asyncio.timeout(DELIVERY_SECONDS):
                for stage in delivery.stages:
                    if not all(map(rpc.confirms, await self._cli.ask_all(stage))):
                        raise refusals.delivery_failed(PROGRAM)
        except (OSError, TimeoutError) as error:
            raise refusals.delivery_failed(PROGRAM, error) from None

    def _stop_unasked_work(self, message: Message) -> None:
        if is_unasked_work(message):
            self._cli.connection.process.kill()
            raise errors.overstepped()
