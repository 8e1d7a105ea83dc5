"""The Messages API's rules that depend on the model, or on what was sent before."""

import pytest

from tests.harness.client import refusal
from tests.harness.coding_task import CodingTask
from tests.harness.items import PATCH, WEATHER, result_of, user
from tests.harness.providers import CLAUDE_MODEL, anthropic_provider
from tests.standins.anthropic import HAIKU, MODELS, OPUS, SONNET, AnthropicStandIn
from tests.standins.anthropic.prompt import THINKING, message_blocks
from tests.standins.script import Call, Redacted, Reply, Think

OSLO = Call("get_weather", {"city": "Oslo"})


@pytest.mark.parametrize("model", [model for model in MODELS if model != OPUS])
def test_codex_works_with_every_generation_of_model(codex, anthropic, model):
    with codex.app_server() as server:
        CodingTask(codex.workspace, anthropic).first_turn(server.start_thread(f"api/{model}").turn)


@pytest.mark.parametrize("model", MODELS)
def test_every_effort_that_the_catalog_offers_is_served(client, anthropic, model):
    anthropic.always("Fine.")
    offered = [level["effort"] for level in client.catalog()[f"api/{model}"]["supported_reasoning_levels"]]

    for effort in offered:
        assert client.stream(f"api/{model}", reasoning={"effort": effort}).text == "Fine."

    sent = [request.body.get("output_config", {}).get("effort") for request in anthropic.requests]
    assert tuple(filter(None, sent)) == MODELS[model].efforts


def test_an_effort_that_the_model_lacks_fails_before_inference(client, anthropic):
    reply = client.post(f"api/{SONNET}", reasoning={"effort": "xhigh"})

    assert refusal(reply) == (400, "invalid_request")
    assert "medium" in reply.json()["error"]["message"]
    assert anthropic.requests == []


@pytest.mark.parametrize("model", [OPUS, SONNET, HAIKU])
def test_a_forced_tool_is_asked_for_in_a_way_that_the_model_takes(client, anthropic, model):
    anthropic.queue(Reply(OSLO), Reply(Call("apply_patch", "text")))
    forced = {"tools": [WEATHER, PATCH], "tool_choice": {"type": "function", "name": "get_weather"}}

    assert client.stream(f"api/{model}", **forced).output[-1]["name"] == "get_weather"
    assert client.stream(f"api/{model}", **forced).error["type"] == "invalid_tool_call"

    body = anthropic.requests[0].body
    assert body.get("tool_choice", {}).get("name") == "get_weather" or "get_weather" in str(body["messages"][-1])


def test_thinking_that_followed_a_request_in_words_does_not_break_the_next_round(client, anthropic):
    history = tool_round(client, anthropic, tool_choice="required")

    assert client.stream(CLAUDE_MODEL, history, tools=[WEATHER]).text == "Mild."


@pytest.mark.parametrize("summary", ["auto", "none"])
def test_thinking_goes_back_whole_whether_shown_or_hidden(client, anthropic, summary):
    history = tool_round(client, anthropic, reasoning={"summary": summary})

    assert client.stream(CLAUDE_MODEL, history, tools=[WEATHER], reasoning={"summary": summary}).text == "Mild."

    assert replayed_thinking(anthropic) == ["thinking", "redacted_thinking", "thinking"]
    shown = [part["text"] for item in history if item["type"] == "reasoning" for part in item["summary"]]
    assert shown == (["First thought.", "Second thought."] if summary == "auto" else [])


@pytest.mark.parametrize(
    "change",
    [{"tools": [WEATHER, PATCH]}, {"tools": []}, {"tools": [WEATHER], "instructions": "New rules."}],
    ids=["another tool", "no tools", "new instructions"],
)
def test_thinking_is_left_out_once_its_prefix_has_changed(client, anthropic, change):
    history = tool_round(client, anthropic)

    assert client.stream(CLAUDE_MODEL, history, **change).text == "Mild."

    assert replayed_thinking(anthropic) == []
    assert len(anthropic.requests) == 2


@pytest.mark.parametrize("state", [None, "gAAAA-someone-elses", "e30="])
def test_thinking_is_never_made_up_from_state_that_is_not_ours(client, anthropic, state):
    history = tool_round(client, anthropic)
    foreign = [item | {"encrypted_content": state} if item["type"] == "reasoning" else item for item in history]

    assert client.stream(CLAUDE_MODEL, foreign, tools=[WEATHER]).text == "Mild."
    assert replayed_thinking(anthropic) == []


def test_thinking_goes_back_only_to_the_account_that_signed_it(new_gateway, tmp_path):
    with AnthropicStandIn() as anthropic:
        gateway = new_gateway({"providers": {"api": anthropic_provider(anthropic, tmp_path)}}).start()
        history = tool_round(gateway.client, anthropic)
        anthropic.key = "another-accounts-key"
        anthropic_provider(anthropic, tmp_path)  # Rewrites the key file.

        assert gateway.client.stream(CLAUDE_MODEL, history, tools=[WEATHER]).text == "Mild."
        assert replayed_thinking(anthropic) == []


def test_a_full_window_during_the_reply_is_an_overflow(client, anthropic):
    anthropic.queue(Reply("Half", stop="model_context_window_exceeded"))

    assert client.stream(CLAUDE_MODEL).error["code"] == "context_length_exceeded"


def tool_round(client, anthropic, **options):
    """Return the history after a call and its result. The next answer is queued."""
    anthropic.queue(Reply(Think("First thought."), Redacted(), "Asking.", Think("Second thought."), OSLO), "Mild.")
    output = client.stream(CLAUDE_MODEL, [user("Weather?")], tools=[WEATHER], **options).output
    return [user("Weather?"), *output, result_of(output[-1], "9 degrees")]


def replayed_thinking(anthropic):
    return [block.type for block in message_blocks(anthropic.requests[-1].body) if block.type in THINKING]
