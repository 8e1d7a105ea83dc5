"""Which session serves a request, one move at a time.

    running ─▶ finished or waiting ─▶ running ...
       │               │
       └▶ interrupting ┴▶ closing ─▶ gone, and only then is its seat free

The pool makes each move and asks again. Live and standalone sessions are capped apart, so that a title or a
compaction never costs a chat its session.
"""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from translate.core.config import CliProvider, CopilotSessions, Provider
from translate.core.failures import Failure
from translate.profiles.routes import cli_of
from translate.stages.route.index import source_of
from translate.upstreams.sessions import refusals
from translate.upstreams.sessions.continuation import Reason, SessionHistory, Step, next_step
from translate.upstreams.sessions.request import SessionRequest

State = Literal["running", "interrupting", "finished", "waiting", "closing"]
_IDLE: tuple[State, ...] = ("finished", "waiting")  # In the order in which they make room.

# A request can arrive before the hang-up of the one that it replaces has been noticed.
GRACE_SECONDS = 1
QUEUE_SECONDS = 60


class Seat(Struct, eq=False):
    """A session's place among the sessions of its provider."""

    thread: str | None  # It is None for a standalone session.
    state: State = "running"
    used_at: float = 0
    history: SessionHistory | None = None

    @property
    def is_idle(self) -> bool:
        return self.state in _IDLE


class Open(Struct, frozen=True):
    """The move that starts a new session."""


class Resume(Struct, frozen=True):
    """The move that continues the thread's own session."""

    seat: Seat
    step: Step


class Close(Struct, frozen=True):
    """The move that ends a session, to replace it or to make room."""

    seat: Seat
    reason: Reason


class Wait(Struct, frozen=True):
    """The move that waits, because a session that is in the way is about to end, or an earlier request goes first."""


class Refuse(Struct, frozen=True):
    """The move that fails the request, unless a better one comes up in time."""

    failure: Failure
    after_seconds: float  # Counted from the request's arrival.


Move = Open | Resume | Close | Wait | Refuse


def next_move(request: SessionRequest, seats: Sequence[Seat], ahead: Sequence[str | None] = ()) -> Move:
    """Return what to do next. `ahead` has the live thread of each earlier request that still waits for a session."""
    thread = request.live_thread
    peers = [seat for seat in seats if (seat.thread is None) == (thread is None)]
    if thread and (own := next((seat for seat in peers if seat.thread == thread), None)):
        return _with_own_seat(request, own)
    move = _without_a_seat(request, peers)
    seated = {seat.thread for seat in peers if seat.thread}
    is_behind = any((other is None) == (thread is None) and other not in seated for other in ahead)
    return Wait() if is_behind and not isinstance(move, Refuse) else move


def _without_a_seat(request: SessionRequest, peers: Sequence[Seat]) -> Move:
    if len(peers) < request.provider.sessions.max:
        return Open()
    if any(seat.state == "closing" for seat in peers):
        return Wait()
    if idle := [seat for seat in peers if seat.is_idle]:
        return Close(min(idle, key=lambda seat: (_IDLE.index(seat.state), seat.used_at)), Reason.EVICTED)
    if any(seat.state == "interrupting" for seat in peers):
        return Wait()
    return Refuse(refusals.no_room(request.provider), QUEUE_SECONDS)


def _with_own_seat(request: SessionRequest, seat: Seat) -> Move:
    if seat.state == "running":
        return Refuse(refusals.thread_is_busy(), GRACE_SECONDS)
    if not (seat.is_idle and seat.history):
        return Wait()
    step = next_step(seat.history, request)
    return Resume(seat, step) if isinstance(step, Step) else Close(seat, step)


def idle_limit(seat: Seat, provider: CliProvider) -> tuple[float, Reason]:
    """Return how many seconds an idle session may stay, and why it ends after them."""
    settings = provider.sessions
    if seat.state == "finished":
        return settings.park_minutes * 60, Reason.REAPED
    longest = settings.tool_wait_minutes if cli_of(provider).cache_outlasts_parking else settings.park_minutes
    return min(settings.tool_wait_minutes, longest) * 60, Reason.TOOL_WAIT_EXPIRED


def spares_wanted(settings: CopilotSessions, seats: Sequence[Seat]) -> int:
    """Return how many CLIs to keep started ahead. Each stands for a free seat, so the cap bounds all processes."""
    kinds_of_seat = 2 if settings.mode == "live" else 1
    return min(settings.spares, kinds_of_seat * settings.max - len(seats))


def outlives_edit(before: CliProvider, after: Provider | None) -> bool:
    """Return whether a provider's live sessions are still of use after a change of the configuration."""
    return isinstance(after, CliProvider) and after.sessions.mode == "live" and source_of(after) == source_of(before)
