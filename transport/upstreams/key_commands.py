"""Runs each provider's `apiKeyCommand`, and keeps its key in memory until the provider refuses it."""

import asyncio

from msgspec import Struct

from translate.core.failures import Code, Failure
from translate.core.quoting import quoted
from translate.upstreams.credentials import Access, KeyCommand, access_by_key
from transport.host.home import Home
from transport.host.programs import output_of

COMMAND_SECONDS = 30


class Lease(Struct):
    """One key that the command printed."""

    access: Access
    is_on_trial: bool  # It replaces a refused key, and has not been accepted yet.


class CommandKey:
    """The current key of one provider's command."""

    def __init__(self, command: KeyCommand, home: Home) -> None:
        self._command = command
        self._home = home
        self._run: asyncio.Task[Lease | str] | None = None
        self._current: Lease | None = None
        self._was_refused = False  # No inference has got past the key check since the last 401.

    async def lease(self) -> Lease:
        """Return the key. Requests that find none share one run, which goes on if one of them is cancelled."""
        if self._current:
            return self._current
        if self._run is None or self._run.done():
            self._run = asyncio.create_task(self._renew())
        outcome = await asyncio.shield(self._run)
        if isinstance(outcome, str):
            raise Failure(Code.LOGIN_REQUIRED, outcome)
        return outcome

    def note_status(self, lease: Lease, status: int) -> bool:
        """Take the status of an inference, and return whether another try with a new key may succeed."""
        if lease is self._current:  # A late answer about an earlier key says nothing about this one.
            self._was_refused = status == 401
        if status in (401, 403):  # Some hosts answer 403 to an expired key.
            self.drop(lease)
        else:
            lease.is_on_trial = False
        return status == 401 and not lease.is_on_trial

    def drop(self, lease: Lease) -> None:
        if lease is self._current:
            self._current = None

    async def close(self) -> None:
        if self._run:
            self._run.cancel()
            await asyncio.wait([self._run])

    async def _renew(self) -> Lease | str:
        """Run the command, and return its key or what went wrong. Each waiting request needs a failure of its own."""
        program, *arguments = self._command.argv
        printed = await output_of([self._home.program(program), *arguments], seconds=COMMAND_SECONDS)
        if printed is None:
            problem = f"is missing, failed or took over {COMMAND_SECONDS} seconds"
            return f"The apiKeyCommand {quoted(program)} {problem}. Run it in a terminal to see why."
        try:
            access = access_by_key(printed.decode(errors="replace"), self._command)
        except Failure as failure:
            return failure.message
        self._current = Lease(access, is_on_trial=self._was_refused)
        return self._current
