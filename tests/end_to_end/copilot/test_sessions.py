"""When a live session goes on, when it starts over, and when a request is refused."""

import os
import signal

import pytest

from tests.end_to_end.copilot.support import (
    LIVE,
    ONESHOT,
    assert_final,
    session_folders,
    session_of,
    thread_on,
    wait_until_gone,
    wait_until_removed,
    weather,
)
from tests.harness.items import image, result_of, user
from tests.standins.copilot import CLAUDE, GPT, PLAIN
from tests.standins.script import Fail, Reply, Stall, Trouble

HISTORY = [user("Hello"), {"type": "message", "role": "assistant", "content": "Hi."}, user("And now?")]


def test_parallel_results_reach_their_own_calls(service, thread):
    cities = [f"city-{number}" for number in range(40)]
    service.queue(Reply(*map(weather, cities)), "Mixed.")
    assert len(thread.say("Everywhere?").items("function_call")) == len(cities)
    results = [result_of(call, f"rain in {city}") for call, city in zip(thread.open_calls, cities, strict=True)]

    assert thread.send(*reversed(results)).text == "Mixed."
    outputs = [item["output"] for item in service.requests[-1].body["input"] if "output" in item]
    assert outputs == [f"rain in {city}" for city in cities]
    assert service.initiators == ["user", "agent"]


def test_a_change_of_effort_keeps_the_session(service, thread):
    service.queue("One.", Reply(weather()), "Two.")

    thread.say("Hello", reasoning={"effort": "low"})
    thread.say("Think harder.", reasoning={"effort": "high"})
    thread.answer("Sunny", reasoning={"effort": "xhigh"})

    assert list(map(service.effort, service.requests)) == ["low", "high", "xhigh"]
    assert len(set(map(session_of, service.requests))) == 1


def test_a_message_beside_tool_results_makes_one_model_call(service, thread):
    service.queue(Reply(weather()), "Both seen.")
    thread.say("Hello")

    assert thread.answer("Sunny", then=[user("Also this.", image()), user("And this.")]).text == "Both seen."
    assert len(service.requests) == 2
    assert [service.requests[-1].text.count(words) for words in ("Sunny", "Also this.", "And this.")] == [1, 1, 1]
    assert len(service.images(service.requests[-1])) == 1


def test_lifting_a_forced_choice_costs_no_premium_request(service, new_thread):
    thread = new_thread(model=PLAIN)
    service.queue(Reply(weather()), "Sunny.")
    thread.say("Hello", tool_choice="required")

    assert thread.answer("Sunny").text == "Sunny."
    assert service.initiators == ["user", "agent"]


def edit_history(thread):
    thread.history[0] = user("Hello, edited")


CHANGES = {
    "model": (lambda thread: thread.fields.update(model=f"{LIVE}/{CLAUDE}"), "fingerprint_changed"),
    "history": (edit_history, "prefix_diverged"),
}


@pytest.mark.parametrize(("change", "reason"), CHANGES.values(), ids=CHANGES)
def test_a_change_starts_a_new_session_with_the_history_once(cli, service, thread, change, reason):
    service.queue("First answer.", "Second answer.")
    thread.say("Hello")
    first_process = cli.started()[-1]
    change(thread)

    assert thread.say("Go on.").text == "Second answer."
    assert service.requests[-1].text.count("First answer.") == 1
    assert cli.members(first_process) == {}
    thread.assert_sessions_began("new", reason)


def test_input_of_a_failed_request_is_not_sent_twice(service, thread):
    service.queue(Fail(Trouble.REJECTED), "Better.")
    thread.say("Hello")

    assert thread.send().text == "Better."
    assert service.requests[-1].text.count("Hello") == 1
    thread.assert_sessions_began("new", "failed")


def test_a_session_that_died_while_idle_starts_over(gateway, cli, service, thread):
    folders_before = session_folders(gateway)
    service.queue("One.", "Two.")
    thread.say("Hello")
    (folder,) = session_folders(gateway) - folders_before

    os.killpg(cli.started()[-1], signal.SIGKILL)
    wait_until_removed(folder)

    assert thread.say("Still there?").text == "Two."
    thread.assert_sessions_began("new", "session_dead")


def test_a_cli_that_dies_in_mid_answer_is_not_replaced(cli, service, thread):
    service.queue(Reply("Half an answer", Stall()))

    with thread.open(user("Hello")) as stream:
        stream.read_until("response.output_text.delta")
        os.killpg(cli.started()[-1], signal.SIGKILL)
        stream.finish()

    assert_final(stream, "session_refused")
    assert len(service.requests) == 1


SIDE_REQUESTS = {
    "compaction": {"request_kind": "compaction"},
    "prewarm": {"request_kind": "prewarm"},
    "memory": {"request_kind": "memory"},
    "title": {"request_kind": "turn", "thread_source": "thread_title"},
    "approval review": {"request_kind": "turn", "thread_source": "guardian_review"},
}


def test_side_requests_leave_the_live_session_alone(cli, service, new_thread):
    thread, aside = new_thread(), new_thread()
    service.queue(Reply(weather()))
    service.always("Fine.")
    thread.say("Hello")

    for metadata in SIDE_REQUESTS.values():
        assert aside.say("Something else.", headers=thread.headers(**metadata)).text == "Fine."
        wait_until_gone(cli)
    thread.answer("Sunny")

    assert session_of(service.requests[-1]) == session_of(service.requests[0])
    assert "Something else." not in service.requests[-1].text


def test_a_first_question_needs_no_thread(client, cli, service):
    service.queue("Hi.")

    assert client.post(f"{LIVE}/{GPT}", "Hello").json()["status"] == "completed"
    wait_until_gone(cli)


def test_history_without_a_thread_is_refused_when_live_because_each_replay_is_billed(client, cli, service):
    starts_before = len(cli.started())

    stream = client.stream(f"{LIVE}/{GPT}", HISTORY)

    assert stream.error["code"] == "invalid_prompt"
    assert "thread-id" in stream.error["message"]
    assert "oneshot" in stream.error["message"]
    assert len(cli.started()) == starts_before


def test_history_without_a_thread_is_served_when_one_shot(client, service):
    service.queue("Nothing.")

    assert client.stream(f"{ONESHOT}/{GPT}", HISTORY).text == "Nothing."
    texts = [item["content"][0]["text"] for item in service.requests[0].body["input"]]
    assert "<<item 2 assistant>>\nHi.\n<</item>>" in texts


def test_a_second_request_on_a_busy_thread_is_refused_and_the_first_goes_on(service, thread):
    stall = Stall()
    service.queue(Reply("Slow", stall))

    with thread.open(user("Hello")) as first:
        stall.wait_until_reached()
        assert_final(thread.send(), "session_refused")
        stall.release()
        assert first.finish().text == "Slow"


def test_room_is_made_from_finished_then_waiting_sessions_and_never_from_running_ones(new_gateway, own_cli, service):
    config = {"heartbeatSeconds": 0.2, "providers": {LIVE: own_cli.provider(max=2)}}
    gateway, stall = new_gateway(config).start(), Stall()
    waiting, finished, third, fourth, fifth = (thread_on(gateway) for _ in range(5))
    service.queue(Reply(weather()), "Done.", Reply("Slow", stall), Reply(weather()), Reply("Slow", stall))
    service.always("Again.")
    waiting.say("Hello")
    finished.say("Hello")

    with third.open(user("Hello")) as running:
        stall.wait_until_reached()
        waiting.answer("Sunny")
        assert service.initiators[-1] == "agent"
        with fourth.open(user("Hello")) as also_running:
            stall.wait_until_reached()
            with fifth.open(user("Hello")) as queued:
                for _ in range(10):  # These heartbeats outlast the grace that a busy thread gets.
                    queued.read_until("response.in_progress")
                assert len(service.requests) == 5
                stall.release()
                assert queued.finish().text == "Again."
            assert [running.finish().text, also_running.finish().text] == ["Slow", "Slow"]

    assert waiting.answer("Cloudy").text == "Again."
    waiting.assert_sessions_began("new", "evicted")


def test_a_session_that_waits_too_long_is_closed(own_gateway, own_cli, service):
    thread = thread_on(own_gateway(parkMinutes=0.002))
    service.queue(Reply(weather()), "Later.", "Later still.")

    thread.say("Hello")
    wait_until_gone(own_cli)
    assert len(service.requests) == 1
    assert thread.answer("Sunny").text == "Later."
    wait_until_gone(own_cli)

    assert thread.say("Back.").text == "Later still."
    thread.assert_sessions_began("new", "tool_wait_expired", "reaped")


def test_a_tool_wait_that_would_reach_the_clis_own_limit_is_refused(new_gateway, own_cli):
    finished = new_gateway({"providers": {LIVE: own_cli.provider(toolWaitMinutes=30)}}).run("models")

    assert finished.returncode != 0
    assert "toolWaitMinutes" in finished.stderr


def test_no_session_outlives_the_gateway(own_gateway, own_cli, service):
    gateway = own_gateway()
    service.always(Reply(weather()))
    thread_on(gateway).say("Hello")

    gateway.crash()
    wait_until_gone(own_cli)
    (left_behind,) = session_folders(gateway)
    thread_on(gateway.start()).say("Hello")
    assert not left_behind.exists()

    gateway.stop()
    assert own_cli.members(own_cli.started()[-1]) == {}
    assert session_folders(gateway) == set()
    assert len(service.requests) == 2
