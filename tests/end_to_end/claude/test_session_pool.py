"""How many CLI processes live, for how long, and that none is left behind."""

import json
import os
import signal
from pathlib import Path

import pytest

from tests.end_to_end.claude.site import assert_final, weather
from tests.harness.items import user
from tests.harness.programs import eventually
from tests.standins.script import Reply, Stall, Stop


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


def test_room_is_made_from_a_waiting_session_without_an_inference(site, plan):
    waiting = site.waiting_thread("one-seat")
    stall = Stall()
    plan.queue(Reply(stall, "First."), "It rains.")

    with site.thread("one-seat").open(user("Hello")) as stream:
        stall.wait_until_reached()
        stall.release()
        assert waiting.answer("Rain").text == "It rains."
        assert stream.finish().text == "First."

    assert site.processes_seen() == [1, 2, 3]
    waiting.assert_sessions_began("new", "evicted")


def test_a_waiting_session_closes_without_an_inference_when_its_results_are_overdue(site, plan):
    waiting = site.waiting_thread("impatient")

    site.wait_until_nothing_is_left()

    plan.queue("It rains.")
    assert waiting.answer("Rain").text == "It rains."
    assert site.processes_seen() == [1, 2]
    waiting.assert_sessions_began("new", "tool_wait_expired")


def test_a_killed_session_leaves_no_trace_in_the_users_folders_and_their_own_sessions_stay_listed(site, plan, tmp_path):
    thread = site.waiting_thread()
    assert site.newest_process() in site.cli.listed()
    site.finished_thread()
    bystander = site.newest_process()
    users_own = site.cli.config / "sessions" / "1.json"
    users_own.write_text(json.dumps({"pid": 1, "cwd": str(tmp_path / "a-project-since-removed")}))
    plan.before_message_stop = Stall()
    plan.queue(Reply("So far", stop=Stop.OUTPUT_LIMIT))

    assert_final(thread.answer("Rain"), "output_truncated")

    eventually(lambda: site.cli.listed() - site.earlier == {bystander}, "the killed CLI's entry to go")
    assert users_own.exists()
    assert list(Path(site.gateway.env["HOME"]).rglob("mcp-logs-*")) == []


def test_a_cancelled_one_shot_request_leaves_nothing(site, plan):
    stall = Stall()
    plan.queue(Reply("So far", stall))

    with site.thread("oneshot").open(user("Hello")):
        stall.wait_until_reached()
        assert len(site.folders()) == 1

    site.wait_until_nothing_is_left()
    assert plan.requests[0].peer_closed.wait(60)


def test_a_cli_that_crashes_leaves_nothing_and_the_thread_goes_on(site, plan):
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
    assert (busy_site.folders(), busy_site.cli.listed()) == ([], set())
    assert len(plan.requests) == 3


def test_every_cli_dies_with_a_killed_gateway_and_the_next_start_clears_their_traces(busy_site, plan):
    plan.always(Reply(weather()))  # An orphan would fail each call and ask again, for ever.

    busy_site.gateway.crash()

    eventually(lambda: not busy_site.cli.running() or len(plan.requests) > 3, "every CLI to end")
    assert len(plan.requests) == 3
    busy_site.gateway.start()
    busy_site.wait_until_nothing_is_left()
