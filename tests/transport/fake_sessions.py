"""Sessions without a process, which stop wherever a real one would wait, until a test lets them go on."""

import asyncio
import itertools
from dataclasses import dataclass, field

from translate.core.conversation import Call, Message, Result
from translate.upstreams.sessions import refusals
from translate.upstreams.sessions.request import SessionRequest

_numbers = itertools.count(1)


class SteppedLoop(asyncio.SelectorEventLoop):
    """Its clock stands still unless it is set, and it runs one turn at a time."""

    now = 0.0

    def time(self):
        return self.now

    def turn(self):
        """Return whether anything is left to do at this time."""
        self.stop()
        self.run_forever()
        return bool(self._ready) or any(timer.when() <= self.now for timer in self._scheduled)


def message(role):
    return Message(role, (f"Text {next(_numbers)}.",))


def without_answers(items):
    """After an interrupt a session may hold text of its own that the caller missed."""
    return [item for item in items if not (isinstance(item, Message) and item.role == "assistant")]


@dataclass(eq=False)
class Request:
    """It is also its own sink and translation."""

    prepared: SessionRequest
    made_at: float
    task: asyncio.Task | None = None
    sessions: list = field(default_factory=list)
    delivered: list = field(default_factory=list)
    failure: Exception | None = None
    session_reason: str | None = None
    ended: bool = False
    is_cancelled: bool = False
    was_blocked: bool = False

    @property
    def translation(self):
        return self

    @property
    def thread(self):
        return self.prepared.live_thread

    def fail(self, failure):
        """As with the real translation, one that has ended stays as it is."""
        if not self.ended:
            self.failure, self.ended = failure, True

    async def flush(self):
        await asyncio.sleep(0)


class FakeSession:
    """`waits` has a future for each thing under way. `faults` collects what the pool should never have asked."""

    def __init__(self, thread, faults):
        self.thread = thread
        self.is_alive = True
        self.waits = {}
        self.request = None
        self.holds = []
        self.idle_since = None
        self.may_go_on = True
        self.is_closing = self.is_closed = False
        self.ends_because = None  # Set by a test that knows.
        self._faults = faults

    @property
    def owes_results(self):
        return sum(isinstance(item, Call) - isinstance(item, Result) for item in self.holds) > 0

    @property
    def is_at_work(self):
        return "answer" in self.waits and not self.request.is_cancelled

    def is_waiting_in(self, activity):
        return activity in self.waits and not self.waits[activity].done()

    def crash(self):
        self.is_alive = False
        for activity, outcome in (("answer", "failure"), ("interrupt", False), ("watch", None)):
            if self.is_waiting_in(activity):
                self.waits[activity].set_result(outcome)

    async def answer(self, prepared, step, sink):
        self._require(self.is_alive and self.may_go_on and not self.is_closing, "an ended session got a request")
        self._require(not {"answer", "interrupt"} & set(self.waits), "a session got two requests at once")
        self._require(prepared.live_thread == self.thread, "a session got another thread's request")
        self._require((step.earlier is None) == (self.request is None), "only a new session gets a seed")
        self.holds += without_answers([*step.results, *(prepared.items[index] for index in step.inputs)])
        self._require(self.holds == without_answers(prepared.items), "the model does not read the history once")
        self.request, self.may_go_on = sink, False
        sink.sessions.append(self)
        sink.delivered.append(message("assistant"))
        outcome = await self._wait("answer")
        if outcome == "failure":
            raise refusals.died("fake")
        if outcome == "call":
            sink.delivered.append(Call(f"call_{next(_numbers)}", "look", "{}"))
            self.holds.append(sink.delivered[-1])
        sink.ended = True
        self.may_go_on = outcome != "last words" and self.thread is not None
        return outcome != "last words"

    async def interrupt(self):
        self._require(self.request.is_cancelled, "a request that nobody cancelled was interrupted")
        self.may_go_on = self.is_alive and await self._wait("interrupt")
        return self.may_go_on

    async def watch(self):
        self.idle_since = (asyncio.get_running_loop().time(), next(_numbers))
        if self.is_alive:
            await self._wait("watch")

    async def close(self):
        self._require(not self.is_closing, "a session was closed twice")
        self.is_closing = True
        self.crash()
        await self._wait("close")
        self.is_closed = True

    async def _wait(self, activity):
        future = self.waits[activity] = asyncio.get_running_loop().create_future()
        try:
            return await future
        finally:
            if self.waits.get(activity) is future:
                del self.waits[activity]

    def _require(self, condition, fault):
        if not condition:
            self._faults.append(fault)
