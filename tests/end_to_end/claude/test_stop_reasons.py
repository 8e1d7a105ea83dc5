"""How a message ends, and that the CLI never infers again on its own account."""

import json

import pytest

from tests.end_to_end.claude.site import assert_final, weather
from tests.harness.items import PATCH, WEATHER
from tests.standins.script import Call, Reply, Stall, Stop, Think

HALF_A_CALL = Call("get_weather", raw_arguments='{"city": "Ber')

# After each of these the CLI would ask the model again.
WOULD_GO_ON = {
    "output limit": (Reply("So far", stop=Stop.OUTPUT_LIMIT), "output_truncated"),
    "output limit inside a call": (Reply(HALF_A_CALL, stop=Stop.OUTPUT_LIMIT), "output_truncated"),
    "full window": (Reply("So far", stop="model_context_window_exceeded"), "context_length_exceeded"),
}
UNFINISHED = {
    "refusal": (Reply("So far", stop=Stop.REFUSED), "content_refused"),
    "pause": (Reply("So far", stop="pause_turn"), "incomplete_turn"),
}
BAD_CALLS = {
    "unknown tool": Reply(Call("mcp__gw__invented", declared=False)),
    "built-in tool": Reply(Call("Bash", {"command": "true"}, declared=False)),
    "broken arguments": Reply(HALF_A_CALL),
}


def ask_and_withhold_message_stop(site, provider, reply):
    """The CLI cannot go on before `message_stop`, so this shows without a race that it is ended in time."""
    site.plan.before_message_stop = Stall()
    site.plan.queue(reply)
    stream = site.thread(provider).say("Hello")
    site.wait_for_exit(site.newest_process())
    assert len(site.plan.requests) == 1
    return stream


@pytest.mark.parametrize(("reply", "code"), WOULD_GO_ON.values(), ids=WOULD_GO_ON)
def test_a_cut_message_fails_and_ends_the_cli_at_its_message_delta(site, mode, reply, code):
    stream = ask_and_withhold_message_stop(site, mode, reply)

    assert_final(stream, code)
    assert stream.items("function_call") == []


def test_an_empty_answer_completes_and_ends_the_cli_at_its_message_delta(site, mode):
    assert ask_and_withhold_message_stop(site, mode, Reply(Think("Nothing to add."))).text == ""


def test_an_answer_that_only_the_cli_takes_for_empty_ends_it_too(site):
    assert ask_and_withhold_message_stop(site, "live", Reply("\ufeff")).text == "\ufeff"


@pytest.mark.parametrize(("reply", "code"), UNFINISHED.values(), ids=UNFINISHED)
def test_an_unfinished_answer_is_final(site, plan, reply, code):
    plan.queue(reply)

    assert_final(site.thread().say("Hello"), code)
    site.wait_for_exit(site.newest_process())
    assert len(plan.requests) == 1


@pytest.mark.parametrize("reply", BAD_CALLS.values(), ids=BAD_CALLS)
def test_a_bad_call_is_final_and_the_cli_may_not_correct_it(site, reply):
    stream = ask_and_withhold_message_stop(site, "live", reply)

    assert_final(stream, "invalid_tool_call")
    assert stream.items("function_call") == []


def test_a_one_shot_answer_completes_at_its_message_delta_with_its_usage(site, plan):
    stream = ask_and_withhold_message_stop(site, "oneshot", Reply("A whole answer."))

    assert stream.text == "A whole answer."
    usage, served = stream.response["usage"], plan.requests[0].usage
    assert (usage["input_tokens"], usage["output_tokens"]) == (served.input_tokens, served.output_tokens)


def test_a_one_shot_cli_returns_every_call_and_ends_before_it_can_act(site, plan):
    plan.queue(Reply(weather("Oslo"), Call("apply_patch", "raw\ntext"), weather("Rome")))

    first, patch, last = site.thread("oneshot", tools=[WEATHER, PATCH]).say("Hello").output
    site.wait_for_exit(site.newest_process())

    assert [json.loads(call["arguments"]) for call in (first, last)] == [{"city": "Oslo"}, {"city": "Rome"}]
    assert (patch["type"], patch["name"], patch["input"]) == ("custom_tool_call", "apply_patch", "raw\ntext")
    assert len(plan.requests) == 1


def test_a_message_cut_inside_a_call_completes_with_its_finished_calls_and_the_thread_goes_on(site, plan, mode):
    plan.queue(Reply(weather("Oslo"), HALF_A_CALL, stop=Stop.OUTPUT_LIMIT), "It rains.")
    thread = site.thread(mode)

    assert [json.loads(call["arguments"]) for call in thread.say("Hello").output] == [{"city": "Oslo"}]
    assert thread.answer("Rain in Oslo").text == "It rains."
    assert len(plan.requests) == 2
    assert "Rain in Oslo" in plan.requests[1].text


def test_a_forced_choice_keeps_the_catalog_and_another_call_is_final(site, plan, mode):
    plan.queue(Reply(Call("apply_patch", "text")))
    forced = {"type": "function", "name": "get_weather"}

    stream = site.thread(mode, tools=[WEATHER, PATCH], tool_choice=forced).say("Hello")
    site.wait_for_exit(site.newest_process())

    assert_final(stream, "invalid_tool_call")
    [request] = plan.requests
    assert [tool["name"] for tool in request.body["tools"]] == ["mcp__gw__apply_patch", "mcp__gw__get_weather"]
    assert "get_weather" in request.body["messages"][0]["content"][-1]["text"]
