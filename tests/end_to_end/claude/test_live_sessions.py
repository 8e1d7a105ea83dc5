"""When a thread's CLI process goes on, and when a new one gets the history."""

import pytest

from tests.end_to_end.claude.site import assert_retryable, weather
from tests.harness.items import WEATHER, image, result_of, user
from tests.standins.claude_plan import OPUS, SONNET, blocks, texts
from tests.standins.script import Fail, Reply, Stall, Think, Trouble

LARGEST_RESULT_THE_CLI_PASSES = 500_000
ABORTED = user("<turn_aborted>")


def results(request):
    return {block["tool_use_id"]: block["content"] for block in blocks(request, "tool_result")}


def as_text(text):
    return {"type": "text", "text": text}


def test_parallel_calls_get_their_own_results_in_any_order_with_images(site, plan):
    plan.queue(Reply(Think("Three cities."), weather("Oslo"), weather("Rome"), weather("Lima")), "Mixed.")
    thread = site.thread()
    thread.say("Hello")
    oslo, rome, lima = thread.open_calls
    map_of_rome = [{"type": "input_text", "text": "Sun"}, image()]

    stream = thread.send(result_of(lima, "Fog"), result_of(oslo, "Rain"), result_of(rome, map_of_rome))

    assert stream.text == "Mixed."
    assert site.processes_seen() == [1, 1]
    received = results(plan.requests[1])
    assert [received[call["call_id"]][0] for call in (oslo, rome, lima)] == list(map(as_text, ["Rain", "Sun", "Fog"]))
    assert received[rome["call_id"]][1]["type"] == "image"


def test_text_and_an_image_that_arrive_with_results_join_the_same_inference(site, plan):
    thread = site.waiting_thread()
    plan.queue("Noted.", "Still in step.")

    assert thread.answer("Rain", then=[user("Use Celsius.", image()), user("And be quick.")]).text == "Noted."
    assert thread.say("Next.").text == "Still in step."

    assert site.processes_seen() == [1, 1, 1]
    assert "Use Celsius." in plan.requests[1].text and "And be quick." in plan.requests[1].text
    assert len(plan.images(plan.requests[1])) == 1


def test_each_response_reports_the_usage_of_its_own_inference(site, plan):
    plan.queue(Reply(weather()), "It rains, and will for a good while.")
    thread = site.thread()

    reported = [stream.response["usage"] for stream in (thread.say("Hello"), thread.answer("Rain"))]

    served = [request.usage for request in plan.requests]
    assert [usage["input_tokens"] for usage in reported] == [usage.input_tokens for usage in served]
    assert [usage["output_tokens"] for usage in reported] == [usage.output_tokens for usage in served]


def test_hidden_reasoning_and_an_empty_result_keep_the_session(site, plan):
    plan.queue(Reply(Think("A private thought."), weather()), "Done.")
    thread = site.thread(reasoning={"summary": "none"})

    assert "A private thought." not in str(thread.say("Hello").events)
    assert thread.answer("").text == "Done."
    assert site.processes_seen() == [1, 1]


@pytest.mark.parametrize(
    ("size", "reasons"),
    [
        (LARGEST_RESULT_THE_CLI_PASSES - 100_000, ["new"]),
        (LARGEST_RESULT_THE_CLI_PASSES + 1, ["new", "large_tool_result"]),
    ],
    ids=["through the tool channel", "by a reseed"],
)
def test_a_large_result_arrives_whole(site, plan, size, reasons):
    thread = site.waiting_thread()
    plan.queue("Read it.")
    result = "x" * size

    assert thread.answer(result).text == "Read it."
    assert result in plan.requests[1].text
    thread.assert_sessions_began(*reasons)


def edit_the_question(thread):
    thread.history[0] = user("The first question. Edited.")


CHANGES = {
    "model": (lambda thread: thread.fields.update(model=f"live/{SONNET}"), "fingerprint_changed"),
    "edited history": (edit_the_question, "prefix_diverged"),
}


@pytest.mark.parametrize(("change", "reason"), CHANGES.values(), ids=CHANGES)
def test_a_change_closes_the_session_and_a_new_one_gets_the_history_once(site, plan, change, reason):
    thread = site.finished_thread()
    old_process = site.newest_process()
    plan.queue("Second.", "Third.")

    change(thread)
    assert [thread.say("More.").text, thread.say("Yet more.").text] == ["Second.", "Third."]

    site.wait_for_exit(old_process)
    assert site.processes_seen() == [1, 2, 2]
    assert [plan.requests[2].text.count(text) for text in ("The first question.", "The first answer.")] == [1, 1]
    thread.assert_sessions_began("new", reason)


def test_a_call_that_is_left_unanswered_reseeds_without_a_stray_inference(site, plan):
    thread = site.waiting_thread()
    old_process = site.newest_process()
    plan.queue("As you wish.")

    assert thread.say("Forget the weather.").text == "As you wish."

    site.wait_for_exit(old_process)
    assert site.processes_seen() == [1, 2]


def test_a_forced_choice_is_obeyed_and_does_not_bind_later_turns(site, plan):
    thread = site.finished_thread()
    plan.queue(Reply(weather()), "It rains.")

    thread.say("Check.", tool_choice={"type": "function", "name": "get_weather"})
    assert thread.answer("Rain").text == "It rains."

    assert "get_weather" in texts(plan.requests[1])[-1]
    assert "no longer applies" in plan.requests[2].text
    assert site.processes_seen() == [1, 1, 1]


def test_a_failed_request_closes_its_session_so_that_a_retry_is_read_once(site, plan):
    thread = site.finished_thread()
    plan.queue(Fail(Trouble.OUTAGE), "Second.")

    assert_retryable(thread.say("The second question."), "upstream_unavailable")
    assert thread.send().text == "Second."

    assert plan.requests[-1].text.count("The second question.") == 1
    thread.assert_sessions_began("new", "failed")


def hang_up_during(thread, plan, *steps):
    """Hang up once the model has said `steps`, and keep the finished items as Codex does."""
    stall = Stall()
    plan.queue(Reply(*steps, stall))
    with thread.open(user("The slow question.")) as stream:
        stall.wait_until_reached()
        for step in steps:
            if isinstance(step, str | Think):
                thread.history.append(stream.read_until("response.output_item.done")["item"])


@pytest.mark.parametrize("steps", [(), (Think("Hm."), "So far.")], ids=["in silence", "after finished items"])
def test_an_interrupt_stops_the_inference_and_the_next_request_waits_for_the_same_session(site, plan, steps):
    thread = site.finished_thread()
    hang_up_during(thread, plan, *steps)
    plan.queue("Moving on.")

    assert thread.send(ABORTED, user("Something else.")).text == "Moving on."

    assert plan.requests[1].peer_closed.wait(60)
    assert site.processes_seen() == [1, 1, 1]
    assert plan.requests[2].text.count("The slow question.") == 1
    assert site.gateway.ledger_row(thread_id=thread.id, outcome="cancelled")


def test_a_call_that_an_interrupt_kept_from_the_caller_is_not_in_the_next_prompt(site, plan):
    thread = site.finished_thread()
    stall = Stall()
    plan.queue(Reply(weather("Atlantis"), "Meanwhile", stall), "Moving on.")
    with thread.open(user("The slow question.")) as stream:
        stream.read_until("response.output_text.delta")

    assert thread.send(ABORTED, user("Something else.")).text == "Moving on."
    assert "Atlantis" not in plan.requests[-1].text


def test_a_request_that_is_repeated_after_a_hang_up_is_answered(site, plan):
    thread = site.finished_thread()
    hang_up_during(thread, plan)
    plan.queue("At last.")

    assert thread.send().text == "At last."
    assert plan.requests[-1].text.count("The slow question.") == 1


SIDE_REQUESTS = {
    "title": {"thread_source": "thread_title"},
    "approval review": {"thread_source": "guardian_review"},
}


def test_side_requests_run_standalone_and_leave_a_busy_session_alone(site, plan):
    thread = site.finished_thread()
    stall = Stall()
    plan.queue(Reply(stall, "Second."))
    plan.always("Aside.")

    with thread.open(user("More.")) as stream:
        stall.wait_until_reached()
        for metadata in SIDE_REQUESTS.values():
            assert site.gateway.client.stream(f"live/{OPUS}", headers=thread.headers(**metadata)).text == "Aside."
            site.wait_for_exit(site.newest_process())
        stall.release()
        assert thread.finish(stream).text == "Second."
    thread.say("Yet more.")

    assert site.processes_seen() == [1, 1, 2, 3, 1]
    thread.assert_sessions_began("new", *["standalone"] * len(SIDE_REQUESTS))


def test_requests_without_a_thread_id_run_standalone_with_or_without_history(site, plan):
    plan.queue(Reply(weather()), "It rains.")
    client, model = site.gateway.client, f"live/{OPUS}"

    [call] = client.post(model, [user("Hello")], tools=[WEATHER]).json()["output"]
    site.wait_for_exit(site.newest_process())
    assert client.stream(model, [user("Hello"), call, result_of(call, "Rain")], tools=[WEATHER]).text == "It rains."
    site.wait_for_exit(site.newest_process())

    assert site.processes_seen() == [1, 2]
