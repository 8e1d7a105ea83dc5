"""The Messages API, through Anthropic's official SDK."""

import pytest

from tests.harness.providers import CHAT_MODEL, CLAUDE_MODEL
from tests.standins.script import Call, Cut, Fail, Reply, Stop, Think, Trouble

CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
WEATHER = {"name": "get_weather", "description": "The weather in a city.", "input_schema": CITY}
OSLO = Call("get_weather", {"city": "Oslo"})
QUESTION = [{"role": "user", "content": "Weather?"}]


@pytest.fixture(scope="module")
def library():
    import anthropic  # It takes a second, which every run of the other tests would pay.

    return anthropic


@pytest.fixture(scope="module")
def sdk(library, gateway):
    """A client that retries as it does by default."""
    direct = library.DefaultHttpxClient(trust_env=False)
    with library.Anthropic(base_url=gateway.origin, api_key=gateway.token, http_client=direct) as sdk:
        yield sdk


@pytest.fixture(params=["whole", "streamed"])
def ask(request, sdk):
    def ask(model, messages=QUESTION, max_tokens=8000, **fields):
        if request.param == "whole":
            return sdk.messages.create(model=model, messages=messages, max_tokens=max_tokens, **fields)
        with sdk.messages.stream(model=model, messages=messages, max_tokens=max_tokens, **fields) as stream:
            return stream.get_final_message()

    return ask


def test_the_sdk_runs_a_tool_loop(ask, route):
    route.standin.queue(Reply(Think("Ask the tool."), "One moment.", OSLO), "Mild.")
    fields = {"tools": [WEATHER], "thinking": {"type": "adaptive", "display": "omitted"}}

    first = ask(route.model, **fields)
    thinking, text, call = first.content
    result = {"type": "tool_result", "tool_use_id": call.id, "content": "9 degrees"}
    history = [*QUESTION, {"role": "assistant", "content": first.content}, {"role": "user", "content": [result]}]
    second = ask(route.model, history, **fields)

    assert (first.model, first.stop_reason) == (route.model, "tool_use")
    assert (thinking.thinking, text.text, call.name, call.input) == ("", "One moment.", OSLO.name, OSLO.input)
    assert (second.content[-1].text, second.stop_reason) == ("Mild.", "end_turn")
    received, usage = route.standin.requests[-1], second.usage
    # A Messages upstream leaves the text out itself, and wants back only its signature.
    assert ("'signature':" if route.model == CLAUDE_MODEL else "Ask the tool.") in str(received.body)
    cached = usage.cache_read_input_tokens + usage.cache_creation_input_tokens
    assert usage.input_tokens + cached == received.usage.input_tokens


def test_an_answer_at_the_output_limit_ends_without_its_call(ask, route):
    route.standin.queue(Reply("One", OSLO, stop=Stop.OUTPUT_LIMIT))

    answer = ask(route.model, max_tokens=1, tools=[WEATHER])

    assert ([block.type for block in answer.content], answer.stop_reason) == (["text"], "max_tokens")


def test_a_final_failure_is_tried_once(library, ask, chat):
    chat.queue(Fail(Trouble.OVERFLOW))

    with pytest.raises(library.BadRequestError, match="prompt is too long"):
        ask(CHAT_MODEL)

    assert len(chat.requests) == 1


def test_a_cut_stream_is_an_error(library, sdk, chat):
    chat.queue(Reply("Half", Cut()))
    once = sdk.with_options(max_retries=0)

    with pytest.raises(library.APIStatusError, match="broke off"):
        list(once.messages.create(model=CHAT_MODEL, messages=QUESTION, max_tokens=100, stream=True))


def test_tokens_are_counted_without_an_inference(sdk, chat):
    counted = sdk.messages.count_tokens(model=CHAT_MODEL, messages=[{"role": "user", "content": "four" * 100}])

    assert (counted.input_tokens, chat.requests) == (100, [])


def test_either_header_may_carry_the_token(library, sdk, gateway):
    def count(api_key, bearer):
        client = sdk.with_options(default_headers={"x-api-key": api_key, "Authorization": f"Bearer {bearer}"})
        return client.messages.count_tokens(model=CHAT_MODEL, messages=QUESTION).input_tokens

    assert count(api_key="wrong", bearer=gateway.token) == count(api_key=gateway.token, bearer="wrong")
    with pytest.raises(library.AuthenticationError) as refusal:
        count(api_key="wrong", bearer="wrong")
    assert (refusal.value.body["type"], refusal.value.body["error"]["type"]) == ("error", "authentication_error")


def test_claude_codes_greeting_needs_no_token(library, gateway):
    with library.DefaultHttpxClient(trust_env=False) as http:
        assert http.head(f"{gateway.origin}/api/hello").status_code == 200
