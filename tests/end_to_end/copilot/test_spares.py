"""A CLI that was started ahead serves a new chat, unless it is stale, and never stays behind."""

import os
import signal

import pytest

from tests.end_to_end.copilot.support import LIVE, assert_final, session_folders, thread_on
from tests.harness.items import user
from tests.harness.programs import eventually
from tests.standins.script import Reply, Stall


def living(cli):
    return {group for group in cli.started() if cli.members(group)}


@pytest.fixture
def in_use(own_gateway, own_cli, service):
    """Return a gateway that has answered one chat, and the process groups of its spares."""

    def start(expected=2, **sessions):
        gateway = own_gateway(spares=2, **sessions)
        assert living(own_cli) == set()
        before = len(own_cli.started())
        service.always("Fine.")
        thread_on(gateway).say("Hello")
        eventually(lambda: len(own_cli.started()) == before + 1 + expected, "the spares to start")
        return gateway, set(own_cli.started()[-expected:])

    return start


def test_a_new_chat_and_its_title_start_no_cli_and_spares_infer_nothing(in_use, own_cli, service):
    gateway, _ = in_use()
    chat, title, starts = thread_on(gateway), thread_on(gateway), own_cli.started()
    first, second = Stall(), Stall()
    service.queue(Reply("An answer.", first), Reply("A title.", second))

    with chat.open(user("Hello")) as answer:
        first.wait_until_reached()
        with title.open(user("Name it."), headers=title.headers(thread_source="thread_title")) as name:
            second.wait_until_reached()
            assert own_cli.started() == starts
            first.release()
            second.release()
            assert (answer.finish().text, name.finish().text) == ("An answer.", "A title.")

    eventually(lambda: len(own_cli.started()) == len(starts) + 2, "new spares to start")
    gateway.stop()
    assert (living(own_cli), session_folders(gateway), len(service.requests)) == (set(), set(), 3)


def test_spares_stay_within_the_cap_and_die_with_a_killed_gateway(in_use, own_cli):
    gateway, _ = in_use(expected=1, max=1)
    assert len(living(own_cli)) == len(session_folders(gateway)) == 2

    gateway.crash()

    eventually(lambda: not living(own_cli), "every CLI to end")


def test_a_spare_that_died_is_passed_over(in_use, own_cli):
    gateway, spares = in_use()
    for group in spares:
        os.killpg(group, signal.SIGKILL)
    eventually(lambda: not spares & living(own_cli), "the spares to end")

    assert thread_on(gateway).say("Hello").text == "Fine."


def test_a_spare_does_not_answer_after_a_sign_out(in_use, own_cli, service):
    gateway, spares = in_use()
    own_cli.sign_out()

    assert_final(thread_on(gateway).say("Hello"), "login_required")

    eventually(lambda: not spares & living(own_cli), "the spares to end")
    assert len(service.requests) == 1


def test_spares_end_when_their_settings_change(in_use, own_cli):
    gateway, spares = in_use()

    gateway.configure({"providers": {LIVE: own_cli.provider(spares=0)}})
    gateway.client.catalog()

    eventually(lambda: not spares & living(own_cli), "the spares to end")


def test_spares_end_when_the_provider_is_idle(in_use, own_cli):
    gateway, _ = in_use(parkMinutes=0.03)

    eventually(lambda: not living(own_cli) and not session_folders(gateway), "every CLI and its folder to go")
