"""Whatever turns, cancels, crashes and evictions meet, the pool keeps the rules of live sessions.

After each step the loop runs for a few turns or until it is still, so steps also land inside one another.
What must always hold is checked after every turn. An exact outcome is predicted only from a calm pool.
"""

from dataclasses import dataclass, field
from unittest import mock

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test

from tests.transport.fake_sessions import FakeSession, Request, SteppedLoop, message
from translate.core.config import ClaudeSessions, ClaudeSubscription, Config
from translate.core.conversation import Call, Conversation, Result
from translate.core.failures import Code
from translate.core.models import ModelInfo
from translate.core.turn import Target, Thread, Turn
from translate.upstreams.sessions.request import build_request
from translate.upstreams.sessions.seating import GRACE_SECONDS, QUEUE_SECONDS
from transport.upstreams.sessions.pool import Pool

SEATS, PARK_SECONDS, TOOL_WAIT_SECONDS = 2, 600, 1800
PROVIDER = ClaudeSubscription(
    sessions=ClaudeSessions(max=SEATS, park_minutes=PARK_SECONDS / 60, tool_wait_minutes=TOOL_WAIT_SECONDS / 60)
)
UNTIL_STILL = 100
REASON_AFTER = {"failure": "failed", "last words": "stopped"}

threads = st.sampled_from("abc")
changes = st.sampled_from([None] * 5 + ["prefix_diverged", "window_changed", "fingerprint_changed"])
outcomes = st.sampled_from(["text", "text", "call", "call", "failure", "last words"])
turns = st.sampled_from([UNTIL_STILL] * 3 + [0, 1, 2])
picks = st.integers(0, 5)


@dataclass
class Chat:
    """What Codex keeps of a thread."""

    history: list = field(default_factory=lambda: [message("user")])
    window: int = 0
    model: str = "m"
    newest_request: Request | None = None

    def change(self, kind):
        if kind == "prefix_diverged":
            self.history = [message("user"), *self.history[1:]]
        self.window += kind == "window_changed"
        self.model += "+" * (kind == "fingerprint_changed")

    def go_on_from(self, prepared, heard):
        self.history = [*prepared.items, *heard]
        self.window, self.model = int(prepared.turn.thread.compaction_number), prepared.turn.target.model

    def prepared(self, thread, kind):
        last = self.history[-1]
        items = [*self.history, Result(last.call_id, ("Seen.",)) if isinstance(last, Call) else message("user")]
        target = Target("plan", PROVIDER, self.model, ModelInfo())
        turn = Turn(Conversation(items), target, Thread(thread, kind=kind, compaction_number=str(self.window)))
        return build_request(turn, PROVIDER, prefix="", fixed=None, fits_tool_channel=lambda result: True)


class LiveSessions(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.loop, self.pool = SteppedLoop(), Pool(mock.Mock())
        self.chats = {thread: Chat() for thread in "abc"}
        self.sessions, self.requests, self.faults = [], [], []
        self.in_step = set()  # The threads whose history is just what their session holds.
        self.is_still, self.is_stopping = True, False

    @rule(thread=threads, change=changes, turns=turns)
    def ask(self, thread, change, turns):
        was_calm, own, victim = self.is_calm, self.session_of(thread), self.next_to_go()
        is_idle, is_in_step = own and "watch" in own.waits, thread in self.in_step
        self.chats[thread].change(change)
        request = self.chats[thread].newest_request = self.send(thread, "turn")
        self.run(turns)
        if not (was_calm and self.is_still):
            return
        if is_idle and is_in_step and change:
            self.expect_only_this_to_close(own, change)
        elif is_idle and is_in_step:
            assert request.sessions == [own], "a plain continuation did not stay in its session"
            self.expect_only_this_to_close(None)
        elif not is_idle:
            self.expect_only_this_to_close(None if own else victim, "evicted")

    @rule(thread=threads, outcome=outcomes)
    def whole_turn(self, thread, outcome):
        self.let_all_wind_down()
        self.ask(thread, None, UNTIL_STILL)
        self.let_all_wind_down()
        if (own := self.session_of(thread)) and own.is_waiting_in("answer"):
            self.end_answer(own, outcome, UNTIL_STILL)

    @rule(thread=threads, kind=st.sampled_from(["compaction", "prewarm", "memory"]), turns=turns)
    def ask_aside(self, thread, kind, turns):
        was_calm = self.is_calm
        self.send(thread, kind)
        self.run(turns)
        if was_calm:
            self.expect_only_this_to_close(None)

    @precondition(lambda self: self.waiting_in("answer"))
    @rule(pick=picks, outcome=outcomes, turns=turns)
    def model_ends(self, pick, outcome, turns):
        self.end_answer(one_of(self.waiting_in("answer"), pick), outcome, turns)

    @precondition(lambda self: self.requests)
    @rule(pick=picks, has_timed_out=st.booleans(), turns=turns)
    def hang_up(self, pick, has_timed_out, turns):
        request = one_of(self.requests, pick)
        if has_timed_out and not request.is_cancelled:
            request.fail(TimeoutError())
        if request.thread and request.sessions:
            self.chats[request.thread].go_on_from(request.prepared, heard=[])
        request.is_cancelled = True
        request.task.cancel()
        self.run(turns)

    @precondition(lambda self: self.waiting_in("interrupt"))
    @rule(pick=picks, goes_on=st.booleans(), turns=turns)
    def interrupt_ends(self, pick, goes_on, turns):
        session, was_still = one_of(self.waiting_in("interrupt"), pick), self.is_still
        session.waits["interrupt"].set_result(goes_on)
        self.run(turns)
        if was_still and self.is_still and not goes_on:
            session.ends_because = "interrupted"
        elif was_still and self.is_still and self.chats[session.thread].newest_request is session.request:
            self.in_step.add(session.thread)

    @precondition(lambda self: self.waiting_in("close"))
    @rule(pick=picks, turns=turns)
    def process_exits(self, pick, turns):
        one_of(self.waiting_in("close"), pick).waits["close"].set_result(None)
        self.run(turns)

    @precondition(lambda self: self.open_sessions())
    @rule(pick=picks, turns=turns)
    def process_crashes(self, pick, turns):
        session = one_of(self.open_sessions(), pick)
        if self.is_calm and "watch" in session.waits and turns == UNTIL_STILL:
            session.ends_because = "session_dead"
        session.crash()
        self.run(turns)

    @rule(seconds=st.sampled_from([GRACE_SECONDS, GRACE_SECONDS, QUEUE_SECONDS, PARK_SECONDS, TOOL_WAIT_SECONDS]))
    def time_passes(self, seconds):
        self.run()
        idle = self.waiting_in("watch")
        self.loop.now += seconds
        self.run()
        for session in idle:
            assert session.is_closing == self.is_overdue(session)
            if session.is_closing:
                session.ends_because = "tool_wait_expired" if session.owes_results else "reaped"

    @rule(is_removed=st.booleans())
    def configuration_changes(self, is_removed):
        self.run()
        idle = self.waiting_in("watch")
        self.loop.call_soon(self.pool.reconfigure, Config(providers={} if is_removed else {"plan": PROVIDER}))
        self.run()
        assert all(session.is_closing == is_removed for session in idle)

    def teardown(self):
        """The gateway stops, in whatever state it is, while its requests still run."""
        self.is_stopping = True
        stopping = self.loop.create_task(self.pool.close())
        try:
            self.let_all_wind_down()
            assert stopping.done() and stopping.result() is None
            assert (self.open_sessions(), self.requests, self.pool.statuses()) == ([], [], [])
        finally:
            self.loop.close()

    def send(self, thread, kind):
        request = Request(self.chats[thread].prepared(thread, kind), self.loop.now)

        def new_session():
            self.sessions.append(FakeSession(request.thread, self.faults))
            return self.sessions[-1]

        request.task = self.loop.create_task(self.pool.serve(request.prepared, new_session, request))
        self.requests.append(request)
        self.in_step.discard(request.thread)
        return request

    def end_answer(self, session, outcome, turns):
        was_still = self.is_still
        session.waits["answer"].set_result(outcome)
        self.run(turns)
        if was_still and self.is_still and outcome in REASON_AFTER:
            session.ends_because = REASON_AFTER[outcome]

    def let_all_wind_down(self):
        self.run()
        while self.waiting_in("interrupt") or self.waiting_in("close"):
            if self.waiting_in("interrupt"):
                self.interrupt_ends(0, True, UNTIL_STILL)
            else:
                self.process_exits(0, UNTIL_STILL)

    def run(self, turns=UNTIL_STILL):
        self.is_still = False
        for _ in range(turns):
            self.is_still = not self.loop.turn()
            self.check_after_each_turn()
            if self.is_still:
                self.check_that_nothing_is_stuck()
                return
        assert turns != UNTIL_STILL, "the pool spins"

    def check_after_each_turn(self):
        assert self.faults == []
        live = [session.thread for session in self.open_sessions() if session.thread]
        assert len(set(live)) == len(live) <= SEATS
        assert len(self.open_sessions()) - len(live) <= SEATS
        for session in self.open_sessions():
            assert self.is_stopping or not (session.is_closing and session.is_at_work), "a running session was closed"
        for request in list(self.requests):
            request.was_blocked |= self.is_blocked(request)
            assert len(request.sessions) <= 1, "a request was sent twice"
            if request.task.done():
                self.requests.remove(request)
                self.check_ending(request)

    def check_ending(self, request):
        if request.sessions and request.thread:
            self.check_reason(request)
        if request.task.cancelled():
            return
        if failure := request.task.exception():
            is_refusal = failure.code == Code.SESSION_REFUSED
            assert (is_refusal and (request.sessions or request.was_blocked)) or self.is_stopping
            return
        assert not request.is_cancelled, "a cancellation was lost"
        if request.thread:
            self.chats[request.thread].go_on_from(request.prepared, request.delivered)
            if request.sessions[0].request is request:
                self.in_step.add(request.thread)

    def check_reason(self, request):
        earlier = self.sessions[: self.sessions.index(request.sessions[0])]
        before = next((session for session in reversed(earlier) if session.thread == request.thread), None)
        if request.session_reason is not None:
            assert (request.session_reason == "new") == (before is None)
            assert before is None or before.ends_because in (None, request.session_reason)

    def check_that_nothing_is_stuck(self):
        for session in self.open_sessions():
            assert len(session.waits) == 1, "a session is neither at work, watched nor ending"
            assert "watch" not in session.waits or (session.may_go_on and not session.request.failure)
            assert "answer" not in session.waits or session.is_at_work, "a cancelled inference goes on"
        for request in self.requests:
            if not request.sessions:
                assert not request.is_cancelled, "a cancelled request still waits for a session"
                patience = GRACE_SECONDS if self.session_of(request.thread) else QUEUE_SECONDS
                is_patient = self.is_blocked(request) and self.loop.now < request.made_at + patience
                assert is_patient or any({"interrupt", "close"} & set(one.waits) for one in self.in_the_way(request))

    def expect_only_this_to_close(self, session, reason=None):
        assert self.waiting_in("close") == ([session] if session else [])
        if session:
            session.ends_because = reason

    @property
    def is_calm(self):
        is_winding_down = self.waiting_in("interrupt") or self.waiting_in("close")
        return self.is_still and not is_winding_down and all(request.sessions for request in self.requests)

    def open_sessions(self):
        return [session for session in self.sessions if not session.is_closed]

    def waiting_in(self, activity):
        return [session for session in self.sessions if session.is_waiting_in(activity)]

    def session_of(self, thread):
        return next((session for session in self.open_sessions() if thread and session.thread == thread), None)

    def in_the_way(self, request):
        peers = [session for session in self.open_sessions() if bool(session.thread) == bool(request.thread)]
        own = self.session_of(request.thread)
        return [own] if own else peers if len(peers) == SEATS else []

    def is_blocked(self, request):
        return bool(self.in_the_way(request)) and all(session.is_at_work for session in self.in_the_way(request))

    def next_to_go(self):
        is_full = sum(bool(session.thread) for session in self.open_sessions()) == SEATS
        idle = self.waiting_in("watch") if is_full else []
        return min(idle, key=lambda session: (session.owes_results, session.idle_since), default=None)

    def is_overdue(self, session):
        return self.loop.now - session.idle_since[0] >= (TOOL_WAIT_SECONDS if session.owes_results else PARK_SECONDS)


def one_of(choices, pick):
    return choices[pick % len(choices)]


def test_the_pool_keeps_the_rules_of_live_sessions():
    thorough = settings(max_examples=3 * settings.default.max_examples, stateful_step_count=40)
    run_state_machine_as_test(LiveSessions, settings=thorough)


@pytest.mark.parametrize("turns", range(4))
def test_a_request_that_is_cancelled_just_as_its_turn_comes_starts_nothing(turns):
    machine = LiveSessions()
    machine.ask("a", None, UNTIL_STILL)
    machine.ask("a", None, UNTIL_STILL)
    second = machine.requests[-1]

    machine.model_ends(0, "text", turns)
    machine.hang_up(machine.requests.index(second), False, UNTIL_STILL)

    machine.teardown()
    assert second.task.cancelled()


def with_every_seat_at_work(kind, waiting):
    """Return a machine, and the requests that wait in it."""
    machine = LiveSessions()
    machine.chats |= {thread: Chat() for thread in "def"}
    requests = [machine.send(thread, kind) for thread in "abcdef"[: SEATS + waiting]]
    machine.run()
    return machine, requests[SEATS:]


@pytest.mark.parametrize("kind", ["turn", "compaction"])
def test_a_request_waits_a_minute_for_a_seat_and_is_then_refused(kind):
    machine, (request,) = with_every_seat_at_work(kind, waiting=1)

    machine.time_passes(59)
    assert not request.task.done()
    machine.time_passes(1)

    assert "claudeSessions.max" in request.task.exception().message
    machine.teardown()


@pytest.mark.parametrize("kind", ["turn", "compaction"])
@pytest.mark.parametrize("turns", range(4))
def test_seats_go_to_requests_in_the_order_of_their_arrival(kind, turns):
    machine, (first, second) = with_every_seat_at_work(kind, waiting=2)
    machine.time_passes(30)
    machine.model_ends(0, "text", UNTIL_STILL)

    machine.process_exits(0, turns)
    newcomer = machine.send("e", kind)
    machine.run()
    assert [bool(request.sessions) for request in (first, second, newcomer)] == [True, False, False]

    machine.model_ends(0, "text", UNTIL_STILL)
    machine.let_all_wind_down()
    assert [bool(request.sessions) for request in (second, newcomer)] == [True, False]
    machine.teardown()


def test_a_hang_up_gives_the_place_in_line_to_the_next_request():
    machine, (first, second) = with_every_seat_at_work("turn", waiting=2)
    machine.time_passes(30)
    machine.model_ends(0, "text", UNTIL_STILL)

    machine.hang_up(machine.requests.index(first), False, UNTIL_STILL)
    machine.let_all_wind_down()

    assert (len(first.sessions), len(second.sessions)) == (0, 1)
    machine.teardown()


def test_a_second_request_on_a_busy_thread_does_not_wait_in_line():
    machine, _ = with_every_seat_at_work("turn", waiting=1)
    again = machine.send("a", "turn")

    machine.time_passes(GRACE_SECONDS)

    assert "already has a request running" in again.task.exception().message
    machine.teardown()


def test_an_interrupted_session_goes_on_although_the_caller_missed_its_last_words():
    machine = LiveSessions()
    machine.ask("a", None, UNTIL_STILL)
    machine.hang_up(0, False, UNTIL_STILL)
    machine.interrupt_ends(0, True, UNTIL_STILL)

    machine.whole_turn("a", "text")

    machine.teardown()
    assert len(machine.sessions) == 1


def test_a_timeout_while_a_finished_answer_is_being_sent_keeps_the_session():
    machine = LiveSessions()
    machine.ask("a", None, UNTIL_STILL)
    machine.model_ends(0, "text", 1)

    machine.hang_up(0, True, UNTIL_STILL)

    assert machine.waiting_in("watch") == machine.sessions
    machine.teardown()


@pytest.mark.parametrize("change", ["prefix_diverged", "window_changed", "fingerprint_changed"])
def test_a_changed_thread_that_waited_for_its_turn_keeps_its_new_session_after_an_interrupt(change):
    machine = LiveSessions()
    machine.ask("a", None, UNTIL_STILL)
    machine.ask("a", change, UNTIL_STILL)
    machine.model_ends(0, "text", UNTIL_STILL)
    machine.process_exits(0, UNTIL_STILL)
    machine.hang_up(0, False, UNTIL_STILL)

    machine.whole_turn("a", "text")

    machine.teardown()
    assert len(machine.sessions) == 2
