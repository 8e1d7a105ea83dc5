"""Whatever happens around a refresh, a replacement token that arrived is kept and a spent one is never sent."""

import asyncio
import contextlib
import errno
import json
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import httpx
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from tests.harness.chatgpt import LoginFile
from tests.standins.issuer import ABSENT, TOKEN, HangUp, Issuer, Rotate, oauth_error
from tests.standins.script import HttpError
from translate.core.failures import Code, Failure
from transport.host.home import Home
from transport.upstreams.login.store import Login, finish_refreshes

FLAWS = {
    "access_token": [ABSENT, None, "", 7],
    "token_type": [ABSENT, "mac"],
    "expires_in": [ABSENT, 0, -1, "3600", 30],
    "scope": [ABSENT, None, ["openid"], "openid"],
    "refresh_token": [ABSENT, None, ""],
    "earliest_refresh_at": [{}, "soon", 2**70],
    "id_token": ["\ud83d"],
}
flaws = st.sampled_from([(name, value) for name, values in FLAWS.items() for value in values])
answers = st.one_of(
    st.builds(Rotate, st.lists(flaws, min_size=1, max_size=2).map(dict)),
    st.builds(Rotate, status=st.sampled_from([200, 400, 500])),
    st.builds(oauth_error, st.sampled_from([400, 401, 403, 429, 503]), st.just("invalid_grant")),
    st.sampled_from([HangUp(), HttpError(200, "not an object")]),
)
processes = st.sampled_from([0, 1])


class HurriedLoop(asyncio.SelectorEventLoop):
    """Its clock jumps, so that waiting for the lock takes no real time."""

    skipped = 0

    def time(self):
        return super().time() + self.skipped

    def settle(self):
        for _ in range(3):
            self.skipped += 1
            for _ in range(8):
                self.run_until_complete(asyncio.sleep(0))


@dataclass
class TokenRequest:
    form: dict
    reply: asyncio.Future


class Network:
    """Takes the place of the HTTP clients. A request reaches the issuer only when the machine says so."""

    def __init__(self):
        self.sent = []

    @property
    def waiting(self):
        return [request for request in self.sent if not request.reply.done()]

    async def fetch(self, method, url, *, form, seconds):
        assert (method, url.endswith(TOKEN)) == ("POST", True)
        self.sent.append(TokenRequest(form, asyncio.get_running_loop().create_future()))
        return await self.sent[-1].reply


class Refreshes(RuleBasedStateMachine):
    """Two gateway processes share one credential file."""

    def __init__(self, issuer):
        super().__init__()
        issuer.reset()
        self.issuer, self.network, self.loop = issuer, Network(), HurriedLoop()
        self.folder = tempfile.TemporaryDirectory()
        first = Path(self.folder.name)
        second = first / "second"
        second.symlink_to(first)  # Under another path it shares the file and its lock, but nothing in memory.
        self.homes = [Home(first, first), Home(second, second)]
        self.file = LoginFile(first)
        self.grant = self.file.sign_in(issuer, expires_in=0)
        self.now = time.time()
        self.callers = []

    def login(self, process):
        return Login(self.homes[process], "chatgpt", self.issuer.url, self.network, lambda: self.now)

    @rule(process=processes)
    def request(self, process):
        self.callers.append(self.loop.create_task(self.login(process).access()))
        self.loop.settle()

    @precondition(lambda self: self.network.waiting)
    @rule(answer=answers, callers_leave_as_it_arrives=st.booleans())
    def issuer_answers(self, answer, callers_leave_as_it_arrives=False):
        (request,) = self.network.waiting
        self.issuer.queue(answer)
        reply, _ = self.issuer.answer(TOKEN, request.form)
        if reply is None:
            request.reply.set_exception(ConnectionResetError())
        else:
            request.reply.set_result(httpx.Response(reply.status, content=json.dumps(reply.body)))
        if callers_leave_as_it_arrives:
            self.callers_leave()
        self.loop.settle()

    @rule(process=processes, answer=answers)
    def refresh_after_expiry(self, process, answer):
        self.time_passes(4000)
        self.request(process)
        if self.network.waiting:
            self.issuer_answers(answer)

    @precondition(lambda self: self.callers)
    @rule()
    def callers_leave(self):
        in_flight = self.network.waiting
        for caller in self.callers:
            caller.cancel()
        self.loop.settle()
        assert self.network.waiting == in_flight or not in_flight

    @rule(seconds=st.sampled_from([100, 3500, 4000]))
    def time_passes(self, seconds):
        self.now += seconds

    @rule(answer=answers)
    def restart(self, answer):
        self.callers_leave()
        stopping = self.loop.create_task(finish_refreshes())
        self.loop.settle()
        while self.network.waiting:
            assert not stopping.done()
            self.issuer_answers(answer)
        assert stopping.done()

    @rule()
    def crash_before_the_issuer_acts(self):
        for task in asyncio.all_tasks(self.loop):
            task.cancel()
        self.loop.settle()

    @precondition(lambda self: not self.network.waiting)
    @rule(process=processes)
    def request_on_a_full_disk(self, process):
        with mock.patch("os.fsync", side_effect=OSError(errno.ENOSPC, "No space left on device")):
            self.request(process)
            if self.network.waiting:
                self.issuer_answers(Rotate())

    @rule(process=processes)
    def metadata_refresh(self, process):
        sent = len(self.network.sent)
        with contextlib.suppress(Failure):
            self.login(process).access_without_refresh()
        self.loop.settle()
        assert len(self.network.sent) == sent

    @invariant()
    def the_file_holds_the_one_token_that_works(self):
        assert self.file.read()["refresh_token"] == self.grant.refresh_token
        assert self.file.path.stat().st_mode & 0o777 == 0o600
        assert self.issuer.refusals == []

    @invariant()
    def one_refresh_runs_at_a_time(self):
        assert [request.form["refresh_token"] for request in self.network.waiting] in ([], [self.grant.refresh_token])

    @invariant()
    def callers_get_a_working_token_or_a_known_failure(self):
        for caller in [caller for caller in self.callers if caller.done()]:
            self.callers.remove(caller)
            if caller.cancelled():
                continue
            if failure := caller.exception():
                assert failure.code in (Code.LOGIN_REQUIRED, Code.UPSTREAM_UNAVAILABLE)
            else:
                assert self.issuer.account_of(caller.result().token) == "ada"
        assert self.network.waiting or not self.callers, "a caller waits for nothing"

    def teardown(self):
        self.crash_before_the_issuer_acts()
        self.loop.close()
        self.folder.cleanup()


@pytest.fixture
def issuer():
    with Issuer() as issuer:
        yield issuer


def test_a_replacement_token_that_arrived_is_never_lost(issuer):
    patient = settings(max_examples=2 * settings.default.max_examples, stateful_step_count=30)
    run_state_machine_as_test(lambda: Refreshes(issuer), settings=patient)


def test_requests_that_wait_for_a_refresh_share_its_failure(issuer):
    machine = Refreshes(issuer)
    for _ in range(3):
        machine.request(0)

    machine.issuer_answers(HangUp())

    codes = [caller.exception().code for caller in machine.callers if caller.done()]
    machine.teardown()
    assert (codes, len(machine.network.sent)) == ([Code.UPSTREAM_UNAVAILABLE] * 3, 1)


def test_a_process_that_has_the_file_open_during_a_refresh_reads_the_old_login_whole(issuer):
    machine = Refreshes(issuer)
    before = machine.file.path.read_bytes()
    with machine.file.path.open("rb") as opened_earlier:
        machine.refresh_after_expiry(0, Rotate())
        read, after = opened_earlier.read(), machine.file.read()
    machine.teardown()

    assert read == before
    assert after["refresh_token"] != json.loads(before)["refresh_token"]
