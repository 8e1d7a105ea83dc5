"""Each kind of upstream failure, as a plain client and as Codex meet it."""

import pytest

from tests.harness.client import refusal
from tests.harness.items import WEATHER
from tests.harness.providers import CHAT_MODEL, CLAUDE_MODEL, chat_provider
from tests.standins.chat import ChatStandIn
from tests.standins.script import Call, Cut, Fail, HttpError, Raw, Reply, Stop, StreamError, Trouble

PROSE = "upstream-prose-that-must-not-leak"

# What the upstream does, and the gateway's code for it.
FINAL = {
    "refused key": (Fail(Trouble.BAD_KEY, PROSE), "login_required"),
    "no credit": (Fail(Trouble.NO_CREDIT, PROSE), "insufficient_quota"),
    "unknown model": (Fail(Trouble.UNKNOWN_MODEL, PROSE), "model_not_found"),
    "rejected request": (Fail(Trouble.REJECTED, PROSE), "upstream_rejected"),
    "output limit": (Reply("Half", stop=Stop.OUTPUT_LIMIT), "output_truncated"),
    "refused content": (Reply(stop=Stop.REFUSED), "content_refused"),
    "unknown stop reason": (Reply("Half", stop="pause_turn"), "incomplete_turn"),
}
RETRYABLE = {
    "throttle": (Fail(Trouble.THROTTLE, PROSE, {"retry-after": "0"}), "rate_limit_exceeded"),
    "outage": (Fail(Trouble.OUTAGE, PROSE), "upstream_unavailable"),
    "proxy error page": (HttpError(502, f"<html>{PROSE}</html>".encode()), "upstream_unavailable"),
    "error in the stream": (Reply("Half", StreamError(Trouble.OUTAGE, PROSE)), "upstream_unavailable"),
    "dropped connection": (Reply("Half", Cut()), "upstream_disconnected"),
    "early end": (Reply("Half", Cut(tidy=True)), "upstream_disconnected"),
}
OVERFLOWS = {
    "too many tokens": (Fail(Trouble.OVERFLOW, PROSE), "context_length_exceeded"),
    "too many bytes": (Fail(Trouble.TOO_LARGE, PROSE), "context_length_exceeded"),
}
EVERY_KIND = FINAL | RETRYABLE | OVERFLOWS


@pytest.mark.parametrize("kind", EVERY_KIND)
def test_a_failure_has_our_code_and_our_words_streamed_or_not(client, route, kind):
    answer, code = EVERY_KIND[kind]
    route.standin.always(answer)

    error = client.stream(route.model, tools=[WEATHER]).error
    plain = client.post(route.model, tools=[WEATHER])

    assert (error["type"], error["code"]) == (code, "invalid_prompt" if kind in FINAL else code)
    assert refusal(plain)[1] == code
    assert code == "upstream_rejected" or PROSE not in str(error) + plain.text  # Only an unknown cause is quoted.
    assert len(route.standin.requests) == 2
    if kind in RETRYABLE:
        assert plain.status_code in (429, 502, 503, 504)


def test_codex_makes_one_attempt_at_a_final_failure_and_shows_our_message(codex, client, route):
    with codex.app_server() as server:
        thread = server.start_thread(route.model)
        for kind, (answer, _) in FINAL.items():
            route.standin.reset()
            route.standin.always(answer)

            shown = thread.turn("Try.").failure

            assert route.standin.refusals == []
            assert len(route.standin.requests) == 1, kind
            assert shown == client.stream(route.model, tools=[WEATHER]).error["message"]

        route.standin.queue("The thread lives.")
        assert thread.turn("Once more.").answer == "The thread lives."


def test_codex_retries_every_passing_failure(codex, route):
    with codex.app_server() as server:
        thread = server.start_thread(route.model)
        for kind, (answer, _) in RETRYABLE.items():
            route.standin.queue(answer, f"Past the {kind}.")
            assert thread.turn("Try.").answer == f"Past the {kind}."

    assert len(route.standin.requests) == 2 * len(RETRYABLE)


@pytest.mark.parametrize("kind", OVERFLOWS)
def test_codex_compacts_after_an_overflow(codex, route, kind):
    overflow, _ = OVERFLOWS[kind]

    def overflow_until_compacted(request):
        if not request.body.get("tools"):
            return "A summary of it."
        return overflow if "A bulky answer." in request.text else "Room again."

    route.standin.queue(Reply("A bulky answer.", input_tokens=100_000))
    route.standin.always(overflow_until_compacted)
    with codex.app_server() as server:
        thread = server.start_thread(route.model)
        assert thread.turn("Begin.").answer == "A bulky answer."
        assert "ran out of room" in thread.turn("More.").failure
        assert len(route.standin.requests) == 2

        recovery = thread.turn("Go on.")

    assert recovery.answer == "Room again."
    assert [item["type"] for item in recovery.items].count("contextCompaction") == 1
    assert "A summary of it." in route.standin.requests[-1].text
    assert "Go on." in route.standin.requests[-1].text


def test_a_thread_that_overflows_even_when_compacted_stops(codex, chat):
    chat.queue(Reply("A bulky answer.", input_tokens=100_000))
    chat.always(lambda request: Fail(Trouble.OVERFLOW) if request.body.get("tools") else "A summary of it.")

    with codex.app_server() as server:
        thread = server.start_thread(CHAT_MODEL)
        thread.turn("Begin.")
        for prompt in ("More.", "Go on."):
            assert "ran out of room" in thread.turn(prompt).failure

    assert [bool(request.body.get("tools")) for request in chat.requests] == [True, True, True, False, True]


def test_codex_shows_our_message_for_an_unknown_model(codex, client):
    assert codex.exec("nowhere/model", "Hello.").failure == client.stream("nowhere/model").error["message"]


def test_a_throttle_carries_the_upstreams_wait(client, route):
    route.standin.always(Fail(Trouble.THROTTLE, headers={"retry-after": "7"}))

    assert "try again in 7s" in client.stream(route.model).error["message"]
    plain = client.post(route.model)
    assert (plain.status_code, plain.headers["retry-after"]) == (429, "7")


@pytest.mark.parametrize(
    "steps",
    [
        pytest.param([Call("get_weather", raw_arguments='{"city": "Os')], id="broken arguments"),
        pytest.param([Call("get_weather", raw_arguments='["Oslo"]')], id="arguments that are no object"),
        pytest.param([Call("launch", declared=False)], id="undeclared tool"),
    ],
)
def test_an_invalid_call_from_the_anthropic_api_is_never_released(client, anthropic, steps):
    anthropic.queue(Reply(*steps))

    stream = client.stream(CLAUDE_MODEL, tools=[WEATHER])

    assert stream.error["type"] == "invalid_tool_call"
    assert stream.items("function_call") == []


def test_a_call_that_the_output_limit_cut_is_never_released(client, route):
    route.standin.queue(Reply(Call("get_weather", raw_arguments='{"city": "Os'), stop=Stop.OUTPUT_LIMIT))

    stream = client.stream(route.model, tools=[WEATHER])

    assert stream.error["type"] == "output_truncated"
    assert stream.items("function_call") == []


@pytest.mark.parametrize(
    ("choice", "reply"),
    [("required", Reply("I would rather talk.")), ("none", Reply(Call("get_weather", declared=False)))],
)
def test_a_reply_that_defies_the_tool_choice_is_a_final_failure(client, route, choice, reply):
    route.standin.queue(reply)

    stream = client.stream(route.model, tools=[WEATHER], tool_choice=choice)

    assert (stream.error["type"], stream.error["code"]) == ("invalid_tool_call", "invalid_prompt")
    assert stream.items("function_call") == []


def test_a_garbled_event_fails_the_stream_without_being_quoted(client, route):
    route.standin.queue(Reply("Half", Raw(b'data: {"broken": %s\n\n' % PROSE.encode()), "the rest"))

    assert PROSE not in client.stream(route.model).error["message"]


def test_an_upstream_that_is_not_running_is_retryable_and_named(new_gateway, tmp_path):
    with ChatStandIn() as gone:
        provider = chat_provider(gone, tmp_path)
    client = new_gateway({"providers": {"local": provider}}).start().client

    error = client.stream(CHAT_MODEL).error

    assert error["code"] == "upstream_unavailable"
    assert "local" in error["message"]
    assert refusal(client.post(CHAT_MODEL)) == (503, "upstream_unavailable")
