"""How many CLI processes live, for how long, and that none is left behind."""

import os
import signal

import pytest

from tests.end_to_end.claude.site import assert_final, weather
from tests.harness.items import user
from tests.standins.script import Reply, Stall

A_MOMENT_IN_MINUTES = 0.002


def test_a_second_request_on_a_busy_thread_is_refused_and_the_first_goes_on(site, plan):
    thread = site.finished_thread()
    stall = Stall()
    plan.queue(Reply(stall, "Second."), "Third.")

    with thread.open(user("More.")) as first:
        stall.wait_until_reached()
        assert_final(thread.send(), "session_refused")
        stall.release()
        assert thread.finish(first).text == "Second."

    assert thread.say("Yet more.").text == "Third."
    assert site.processes_seen() == [1, 1, 1]


def test_room_is_made_from_finished_sessions_by_last_use_and_then_from_waiting_ones(new_site, plan):
    site = new_site(max=3)
    waiting, waiting_process = site.waiting_thread(), site.newest_process()
    used_again, used_again_process = site.finished_thread(), site.newest_process()
    idle, idle_process = site.finished_thread(), site.newest_process()
    plan.queue("Again.")
    used_again.say("More.")

    survivors = [idle_process, used_again_process, waiting_process]
    while survivors:
        site.waiting_thread()
        site.wait_for_exit(survivors.pop(0))
        assert set(survivors) <= set(site.cli.running())

    assert len(plan.requests) == 7
    plan.queue("It rains.", "Welcome back.")
    assert waiting.answer("Rain").text == "It rains."
    assert idle.say("More.").text == "Welcome back."
    waiting.assert_sessions_began("new", "evicted")
    idle.assert_sessions_began("new", "evicted")


def test_a_running_session_is_never_closed_to_make_room(new_site, plan):
    site = new_site(max=1)
    running, latecomer = site.thread(), site.thread()
    stall = Stall()
    plan.queue(Reply(stall, "First."), "Second.")

    with running.open(user("Hello")) as stream:
        stall.wait_until_reached()
        assert_final(latecomer.say("Hello"), "session_refused")
        stall.release()
        assert stream.finish().text == "First."

    assert latecomer.send().text == "Second."


def test_a_finished_session_closes_when_its_park_time_is_up_while_a_waiting_one_stays(new_site, plan):
    site = new_site(parkMinutes=A_MOMENT_IN_MINUTES)
    waiting = site.waiting_thread()
    finished = site.finished_thread()

    site.wait_for_exit(site.newest_process())

    plan.always("Done.")
    assert [waiting.answer("Rain").text, finished.say("More.").text] == ["Done.", "Done."]
    assert site.processes_seen() == [1, 2, 1, 3]
    finished.assert_sessions_began("new", "reaped")


def test_a_waiting_session_closes_without_an_inference_when_its_results_are_overdue(new_site, plan):
    site = new_site(toolWaitMinutes=A_MOMENT_IN_MINUTES)
    finished = site.finished_thread()
    waiting = site.waiting_thread()

    site.wait_for_exit(site.newest_process())

    assert len(plan.requests) == 2
    plan.always("Done.")
    assert [finished.say("More.").text, waiting.answer("Rain").text] == ["Done.", "Done."]
    assert site.processes_seen() == [1, 2, 1, 3]
    waiting.assert_sessions_began("new", "tool_wait_expired")


def test_a_cancelled_one_shot_request_leaves_nothing(new_site, plan):
    site = new_site(mode="oneshot")
    stall = Stall()
    plan.queue(Reply("So far", stall))

    with site.thread().open(user("Hello")):
        stall.wait_until_reached()
        assert len(site.folders()) == 1

    site.wait_until_nothing_is_left()
    assert plan.requests[0].peer_closed.wait(60)


def test_a_cli_that_crashes_leaves_nothing_and_the_thread_goes_on(new_site, plan):
    site = new_site()
    thread = site.thread()
    stall = Stall()
    plan.queue(Reply("So far", stall), Reply(weather()), "It rains.")

    with thread.open(user("Hello")) as stream:
        stall.wait_until_reached()
        os.kill(site.newest_process(), signal.SIGKILL)
        assert_final(stream.finish(), "session_refused")
    site.wait_until_nothing_is_left()
    assert len(plan.requests) == 1

    thread.say("Try again.")
    os.kill(site.newest_process(), signal.SIGKILL)
    site.wait_until_nothing_is_left()

    assert thread.answer("Rain").text == "It rains."
    thread.assert_sessions_began("new", "failed", "session_dead")


@pytest.fixture
def busy_site(new_site, plan):
    """A gateway with a finished, a waiting and a running session."""
    site = new_site()
    site.finished_thread()
    site.waiting_thread()
    stall = Stall()
    plan.queue(Reply("So far", stall))
    with site.thread().open(user("Hello")):
        stall.wait_until_reached()
        assert len(site.cli.running()) == len(site.folders()) == len(site.gateway.status()["sessions"]) == 3
        yield site


def test_a_terminated_gateway_ends_every_session_without_an_inference(busy_site, plan):
    busy_site.gateway.stop()

    assert busy_site.cli.running() == {}
    assert busy_site.folders() == []
    assert len(plan.requests) == 3


def test_the_next_start_clears_what_a_killed_gateway_left(busy_site, plan):
    # The orphan that waited for a result may infer once. It stalls here, so only the new gateway can end it.
    plan.always(Reply(Stall()))

    busy_site.gateway.crash()
    busy_site.gateway.start()

    busy_site.wait_until_nothing_is_left()
    assert len(plan.requests) <= 4
