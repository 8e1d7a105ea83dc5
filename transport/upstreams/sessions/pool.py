"""The pool of CLI sessions. It carries out the moves that `translate.upstreams.sessions.seating` chooses."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol

from translate.core import failures
from translate.core.config import CliProvider, Config
from translate.core.failures import Failure
from translate.records.status import SessionStatus
from translate.upstreams.sessions import seating
from translate.upstreams.sessions.continuation import Reason, Step, history_after, seed
from translate.upstreams.sessions.request import SessionRequest
from translate.upstreams.sessions.seating import Seat, State
from transport.storage.recorder import Recorder
from transport.upstreams.driver import Sink

REMEMBERED_ENDINGS = 1024


class Session(Protocol):
    """One conversation with a CLI, as the pool uses it."""

    @property
    def is_alive(self) -> bool: ...

    async def answer(self, request: SessionRequest, step: Step, sink: Sink) -> bool:
        """Start the CLI for a seed, send the step, and read until the reply has ended. The pool sends that end.

        Return whether the session can serve another request.
        """

    async def interrupt(self) -> bool:
        """Stop a cancelled answer. Return whether the CLI's history still lets the session serve the thread."""

    async def watch(self) -> None:
        """Read between requests. Return, or raise a Failure, if the CLI dies or starts work unasked."""

    async def close(self) -> None:
        """End the process and remove its folder, in any state. Late usage still goes to the last reply."""


@dataclass(eq=False)
class _Entry:
    """A session, with its seat and the provider that it was started for."""

    seat: Seat
    session: Session
    provider_id: str
    provider: CliProvider
    model: str
    is_retired: bool = False  # Its provider was edited, so it closes as soon as it is idle.
    task: asyncio.Task[None] | None = None  # Watches an idle session, or closes one.


@dataclass(eq=False)
class _Ticket:
    """A request's place in the line for a session."""

    provider_id: str
    thread: str | None


class Pool:
    """Owns every CLI session: it opens them, resumes them, watches the idle ones and closes them."""

    def __init__(self, recorder: Recorder) -> None:
        self.on_reconfigure: list[Callable[[Config], None]] = []  # For those who keep CLIs outside the pool.
        self._recorder = recorder
        self._entries: dict[Seat, _Entry] = {}
        self._endings: dict[tuple[str, str | None], Reason] = {}
        self._line: list[_Ticket] = []  # The requests that have no session yet, oldest first.
        self._change = asyncio.Event()
        self._is_closed = False

    async def serve(self, request: SessionRequest, new_session: Callable[[], Session], sink: Sink) -> None:
        """Answer a request on its thread's live session or a new one, and then keep or close that session."""
        with self._in_line(request) as ticket:
            entry, step = await self._place(request, ticket, new_session, sink)
        try:
            can_go_on = await entry.session.answer(request, step, sink)
        except asyncio.CancelledError:
            await self._wind_down(entry, request, step, sink)
            raise
        except Exception:  # The CLI keeps the input of a failed request, which Codex is going to send again.
            await asyncio.shield(self._close(entry, Reason.FAILED))
            raise
        if can_go_on and request.live_thread:
            entry.seat.history = history_after(request, step, sink.translation.delivered, interrupted=False)
            self._park(entry)
        else:
            self._close(entry, Reason.STOPPED)
        await sink.flush()

    def reconfigure(self, config: Config) -> None:
        """Retire the sessions that cannot outlive an edit of their provider.

        A running one finishes its answer first.
        """
        for entry in self._entries.values():
            entry.is_retired = not seating.outlives_edit(entry.provider, config.providers.get(entry.provider_id))
            if entry.is_retired and entry.seat.is_idle:
                self._close(entry, Reason.RECONFIGURED)
        for notify in self.on_reconfigure:
            notify(config)

    def seats(self, provider_id: str) -> list[Seat]:
        return [seat for seat, entry in self._entries.items() if entry.provider_id == provider_id]

    def statuses(self) -> list[SessionStatus]:
        now = time.monotonic()
        return [
            SessionStatus(
                entry.provider_id, entry.model, seat.thread, seat.state, int(now - seat.used_at) if seat.is_idle else 0
            )
            for seat, entry in self._entries.items()
        ]

    async def close(self) -> None:
        self._is_closed = True
        await asyncio.gather(*[self._close(entry, Reason.STOPPED) for entry in self._entries.values()])

    @contextlib.contextmanager
    def _in_line(self, request: SessionRequest) -> Iterator[_Ticket]:
        ticket = _Ticket(request.turn.target.provider_id, request.live_thread)
        self._line.append(ticket)
        try:
            yield ticket
        finally:
            self._line.remove(ticket)
            self._announce()

    def _ahead_of(self, ticket: _Ticket) -> list[str | None]:
        earlier = self._line[: self._line.index(ticket)]
        return [other.thread for other in earlier if other.provider_id == ticket.provider_id]

    async def _place(
        self, request: SessionRequest, ticket: _Ticket, new_session: Callable[[], Session], sink: Sink
    ) -> tuple[_Entry, Step]:
        """Find or open a session for the request, and return it with the step to send."""
        arrival = asyncio.get_running_loop().time()
        while not self._is_closed:
            match seating.next_move(request, self.seats(ticket.provider_id), self._ahead_of(ticket)):
                case seating.Open():
                    return self._open(request, new_session(), sink), seed(request)
                case seating.Resume(seat, _) if not self._entries[seat].session.is_alive:
                    self._close(self._entries[seat], Reason.SESSION_DEAD)
                case seating.Resume(seat, step):
                    entry = self._entries[seat]
                    entry.provider = request.provider
                    self._set_state(entry, "running")
                    return entry, step
                case seating.Close(seat, reason):
                    self._close(self._entries[seat], reason)
                case seating.Wait():
                    await self._change.wait()
                case seating.Refuse(failure, after_seconds):
                    try:
                        async with asyncio.timeout_at(arrival + after_seconds):
                            await self._change.wait()
                    except TimeoutError:
                        raise failure from None
        raise failures.shutting_down()

    def _open(self, request: SessionRequest, session: Session, sink: Sink) -> _Entry:
        target, thread = request.turn.target, request.live_thread
        seat = Seat(thread)
        self._entries[seat] = _Entry(seat, session, target.provider_id, request.provider, target.model)
        reason = self._endings.pop((target.provider_id, thread), Reason.NEW) if thread else Reason.STANDALONE
        sink.translation.session_reason = reason.value
        facts = {"provider": target.provider_id, "model": target.model, "thread_id": request.turn.thread.id}
        self._recorder.event("session_started", **facts, reason=reason, items=len(request.items))
        return self._entries[seat]

    async def _wind_down(self, entry: _Entry, request: SessionRequest, step: Step, sink: Sink) -> None:
        """Interrupt or close the session of a cancelled request. The thread's next request waits for this."""
        is_kept = False
        try:
            if request.live_thread and not sink.translation.failure and entry.seat.state == "running":
                self._set_state(entry, "interrupting")
                is_kept = await entry.session.interrupt()
        finally:
            if is_kept:
                entry.seat.history = history_after(request, step, sink.translation.delivered, interrupted=True)
                self._park(entry)
            else:
                await asyncio.shield(
                    self._close(entry, Reason.FAILED if sink.translation.failure else Reason.INTERRUPTED)
                )

    def _park(self, entry: _Entry) -> None:
        """Keep a session for its thread's next request, and watch it meanwhile."""
        seat = entry.seat
        if entry.is_retired or seat.state == "closing":
            self._close(entry, Reason.RECONFIGURED)
            return
        seat.used_at = time.monotonic()
        self._set_state(entry, "waiting" if seat.history and seat.history.open_calls else "finished")
        entry.task = asyncio.create_task(self._watch(entry))

    async def _watch(self, entry: _Entry) -> None:
        seconds, reason = seating.idle_limit(entry.seat, entry.provider)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                with contextlib.suppress(Failure):
                    await entry.session.watch()
            reason = Reason.SESSION_DEAD
        entry.task = None
        self._close(entry, reason)

    def _close(self, entry: _Entry, reason: Reason) -> asyncio.Task[None]:
        if entry.seat.state != "closing" or entry.task is None:
            self._set_state(entry, "closing")
            entry.task = asyncio.create_task(self._remove(entry, reason))
        return entry.task

    async def _remove(self, entry: _Entry, reason: Reason) -> None:
        try:
            await entry.session.close()
        finally:
            del self._entries[entry.seat]
            if thread := entry.seat.thread:
                self._recorder.event("session_closed", provider=entry.provider_id, thread_id=thread, reason=reason)
                self._endings[entry.provider_id, thread] = reason
                if len(self._endings) > REMEMBERED_ENDINGS:
                    del self._endings[next(iter(self._endings))]
            self._announce()

    def _set_state(self, entry: _Entry, state: State) -> None:
        if entry.task:
            entry.task.cancel()
        entry.seat.state, entry.task = state, None
        self._announce()

    def _announce(self) -> None:
        """Wake the requests that wait for a seat to change."""
        self._change.set()
        self._change = asyncio.Event()
