"""What the service and the model can do wrong, met by the real CLI.

fixtures/upstreams/copilot/errors has the variants.
"""

import pytest

from tests.end_to_end.copilot.support import (
    NPM_LIVE,
    PRIVATE_PROSE,
    assert_final,
    assert_retryable,
    wait_until_gone,
    weather,
)
from tests.harness.items import user
from tests.standins.copilot import CLAUDE, GPT, NANO_CREDITS_PER_CALL, api_error
from tests.standins.script import Call, Cut, Fail, Reply, Stall, Stop, StreamError, Trouble

CLI_ATTEMPTS = 6
AT_ONCE = {"retry-after": 0}


def error(status, code, headers=None, words=""):
    return api_error(status, code, f"{words} {PRIVATE_PROSE}", headers)


def assert_nothing_leaked(gateway, thread, stream):
    gateway.ledger_row(thread_id=thread.id, outcome="failed")
    assert PRIVATE_PROSE not in str(stream.events) + gateway.log() + str(gateway.telemetry()) + str(gateway.ledger())


FINAL = {
    "400": (error(400, "invalid_request_body"), "upstream_rejected"),
    "402": (error(402, "quota_exceeded"), "insufficient_quota"),
    "limit of hours": (error(429, "user_global_rate_limited", {"retry-after": 9_000}), "usage_limit_reached"),
    "content filter": (Reply("I cannot", stop=Stop.REFUSED), "content_refused"),
    "empty output": (Reply(), "incomplete_turn"),
}


@pytest.mark.parametrize(("answer", "code"), FINAL.values(), ids=FINAL)
def test_a_final_failure_takes_one_model_call_and_closes_the_session(gateway, cli, service, thread, answer, code):
    service.queue(answer)

    stream = thread.say("Hello")

    assert_final(stream, code)
    assert stream.items("function_call") == []
    wait_until_gone(cli)
    assert len(service.requests) == 1
    assert_nothing_leaked(gateway, thread, stream)


def test_a_refused_login_says_how_to_sign_in(service, thread):
    service.always(error(401, "unauthorized"))

    stream = thread.say("Hello")

    assert_final(stream, "login_required")
    assert "copilot login" in stream.error["message"]


def test_a_spent_limit_is_final_although_the_npm_cli_then_waits_to_switch_models(service, npm_cli, new_thread):
    service.queue(error(429, "user_weekly_rate_limited", {"retry-after": 200_000}))

    stream = new_thread(NPM_LIVE).say("Hello")

    assert_final(stream, "usage_limit_reached")
    assert "weekly" in stream.error["message"]
    wait_until_gone(npm_cli)
    assert len(service.requests) == 1


OVERFLOWS = {
    "prompt limit": (GPT, error(400, "model_max_prompt_tokens_exceeded")),
    "prompt too long": (CLAUDE, error(400, "other", words="prompt is too long")),
    "413": (GPT, error(413, "payload_too_large")),
    "inside the stream": (GPT, Reply(StreamError(Trouble.OVERFLOW))),
}


@pytest.mark.parametrize(("model", "answer"), OVERFLOWS.values(), ids=OVERFLOWS)
def test_an_overflow_is_the_callers_to_compact(cli, service, new_thread, model, answer):
    service.queue(answer)

    stream = new_thread(model=model).say("Hello")

    assert stream.error["code"] == "context_length_exceeded"
    wait_until_gone(cli)
    assert len(service.requests) == 1


def test_the_cli_neither_summarises_nor_drops_a_history_beyond_its_own_limit(service, new_thread):
    thread = new_thread(model=CLAUDE)
    service.queue(Reply(weather(), input_tokens=127_000), "Read it all.")
    thread.say("Remember the beginning.")

    assert thread.answer("7 1 4 " * 30_000 + "the end").text == "Read it all."
    assert len(service.requests) == 2
    assert "Remember the beginning." in service.requests[-1].text
    assert "the end" in service.requests[-1].text


BROKEN_STREAMS = {
    "dropped": (GPT, Cut(), "upstream_disconnected"),
    "ended early": (GPT, Cut(tidy=True), "upstream_disconnected"),
    "ended early, Claude": (CLAUDE, Cut(tidy=True), "upstream_disconnected"),
    "response.failed": (GPT, StreamError(Trouble.OUTAGE, PRIVATE_PROSE), "upstream_unavailable"),
    "throttled": (CLAUDE, StreamError(Trouble.THROTTLE, PRIVATE_PROSE), "rate_limit_exceeded"),
}


@pytest.mark.parametrize(("model", "ending", "code"), BROKEN_STREAMS.values(), ids=BROKEN_STREAMS)
def test_the_cli_does_not_retry_after_streamed_text(gateway, cli, service, new_thread, model, ending, code):
    thread, text_arrived = new_thread(model=model), Stall()
    service.queue(Reply("Half an answer", text_arrived, ending))

    with thread.open(user("Hello")) as stream:
        stream.read_until("response.output_text.delta")
        text_arrived.release()
        stream.finish()

    assert_retryable(stream, code)
    wait_until_gone(cli)
    assert len(service.requests) == 1
    assert_nothing_leaked(gateway, thread, stream)


def test_a_hiccup_before_any_output_costs_neither_the_session_nor_a_premium_request(service, thread):
    service.queue(Fail(Trouble.OUTAGE, headers=AT_ONCE), "Back again.")

    assert thread.say("Hello").text == "Back again."
    assert service.initiators == ["user", "agent"]


@pytest.mark.parametrize(("status", "code"), [(429, "rate_limit_exceeded"), (503, "upstream_unavailable")])
def test_trouble_that_outlasts_the_clis_retries_is_retryable(gateway, service, thread, status, code):
    service.always(error(status, "try_later", AT_ONCE))

    stream = thread.say("Hello")

    assert_retryable(stream, code)
    assert len(service.requests) == CLI_ATTEMPTS
    assert_nothing_leaked(gateway, thread, stream)


def test_a_throttle_of_minutes_carries_its_wait(service, thread):
    service.queue(error(429, "user_model_rate_limited", {"retry-after": 720}))

    stream = thread.say("Hello")

    assert_retryable(stream, "rate_limit_exceeded")
    assert "try again in 720s" in stream.error["message"]


REPAIRED = {
    "output limit": (GPT, Reply("The beginning", stop=Stop.OUTPUT_LIMIT), "output_truncated"),
    "output limit, Claude": (CLAUDE, Reply("The beginning", stop=Stop.OUTPUT_LIMIT), "output_truncated"),
    "built-in tool": (CLAUDE, Reply(Call("bash", {"command": "true"}, declared=False)), "invalid_tool_call"),
    "broken arguments": (GPT, Reply(weather(raw_arguments='{"city": ')), "invalid_tool_call"),
    "arguments that are no object": (CLAUDE, Reply(weather(raw_arguments="[1]")), "invalid_tool_call"),
}


@pytest.mark.parametrize(("model", "answer", "code"), REPAIRED.values(), ids=REPAIRED)
def test_the_cli_does_not_get_to_continue_or_repair_an_answer(gateway, cli, service, new_thread, model, answer, code):
    # The CLI sends its next request within milliseconds, so that may arrive. It must never be waited for.
    service.queue(answer, Reply("Unasked", before_head=Stall()))
    thread = new_thread(model=model)

    stream = thread.say("Hello")

    assert_final(stream, code)
    assert stream.items("function_call") == []
    wait_until_gone(cli)
    assert gateway.ledger_row(thread_id=thread.id)["credits"] == NANO_CREDITS_PER_CALL / 1e9


def test_a_model_that_ignores_a_forced_choice_fails_the_request(service, thread):
    service.queue("I would rather talk.")

    stream = thread.say("Hello", tool_choice={"type": "function", "name": "get_weather"})

    assert_final(stream, "invalid_tool_call")
    assert "tool_get_weather" in str(service.requests[0].body["input"][-1])
