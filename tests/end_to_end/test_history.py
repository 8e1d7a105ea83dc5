"""Whatever a thread holds, the strict upstreams take it, and they get it the same way every time."""

import pytest

from tests.harness.items import PATCH, WEATHER, image, result_of, user
from tests.harness.providers import CHAT_MODEL, chat_provider
from tests.standins.anthropic.prompt import prompt_blocks
from tests.standins.script import Call, Reply, Think


def call(call_id, arguments='{"city": "Oslo"}', name="get_weather"):
    return {"type": "function_call", "call_id": call_id, "name": name, "arguments": arguments}


def message(role, content):
    return {"role": role, "content": content}


NOTICE = "must-reach-the-model"
A, B = call("call_a"), call("call_b")
AWKWARD_HISTORIES = {
    "messages without a type": [message("system", "Rules."), message("developer", "More."), message("user", NOTICE)],
    "an assistant message first": [message("assistant", NOTICE), user("Hi")],
    "an assistant message last": [user("Hi"), message("assistant", NOTICE)],
    "only a developer message": [message("developer", NOTICE)],
    "empty texts": [user(""), user(" ", NOTICE), message("assistant", ""), A, result_of(A, "")],
    "a note between call and result": [user("Hi"), A, message("developer", NOTICE), result_of(A, "1")],
    "text between parallel calls": [
        user("Hi"),
        A,
        message("assistant", NOTICE),
        B,
        result_of(B, "2"),
        result_of(A, "1"),
    ],
    "a call without a result": [user("Hi"), A, user(NOTICE)],
    "a result without a call": [user("Hi"), result_of(A, NOTICE)],
    "a result without an id": [user("Hi"), {"type": "function_call_output", "name": "context", "output": NOTICE}],
    "two results for one call": [user("Hi"), A, result_of(A, NOTICE), result_of(A, "again")],
    "an id used twice": [user("Hi"), A, result_of(A, "1"), A, result_of(A, NOTICE)],
    "an id with odd characters": [user("Hi"), call("functions.get:0"), result_of(call("functions.get:0"), NOTICE)],
    "broken arguments": [user("Hi"), call("call_a", '{"city": '), result_of(A, NOTICE)],
    "a tool that is gone": [user("Hi"), call("call_a", name="gone"), result_of(A, NOTICE)],
    "a past web search": [user("Hi"), {"type": "web_search_call", "status": "completed"}, user(NOTICE)],
    "a configuration update": [user(NOTICE), {"type": "configuration_update", "reasoning": {"effort": "low"}}],
    "another agent's message": [
        {"type": "agent_message", "author": "/a", "recipient": "/b", "content": user(NOTICE)["content"]}
    ],
}


@pytest.mark.parametrize("kind", AWKWARD_HISTORIES)
def test_an_awkward_history_is_served(client, route, kind):
    route.standin.queue("Fine.")

    stream = client.stream(route.model, AWKWARD_HISTORIES[kind], tools=[WEATHER, {"type": "web_search"}])

    assert route.standin.refusals == []
    assert stream.text == "Fine."
    assert NOTICE in route.standin.requests[0].text


def test_tools_that_arrive_in_the_history_are_callable_under_their_last_declaration(client, route):
    grouped = {"type": "namespace", "name": "files", "description": "Files.", "tools": [PATCH]}
    newer = WEATHER | {"description": "The newer description."}
    history = [user("Hi"), {"type": "additional_tools", "role": "developer", "tools": [grouped, newer]}, user("Go.")]
    route.standin.queue(Reply(Call("apply_patch", "raw text", namespace="files")))

    (released,) = client.stream(route.model, history, tools=[WEATHER]).output

    expected = {"type": "custom_tool_call", "namespace": "files", "name": "apply_patch", "input": "raw text"}
    assert expected.items() <= released.items()
    assert newer["description"] in route.standin.requests[0].text
    assert WEATHER["description"] not in route.standin.requests[0].text


def test_each_request_extends_the_one_before(client, route):
    route.standin.always(Reply(Think("Again."), "Asking.", Call("get_weather", {"city": "Oslo"})))
    history = [message("developer", "Rules."), user("Hi", image())]
    earlier = []

    for addition in ([], [message("developer", "A late rule.")], [user("And now?")], []):
        output = client.stream(route.model, history, tools=[WEATHER]).output
        sent = prompt_of(route.standin.requests[-1].body)
        assert sent[: len(earlier)] == earlier
        earlier = sent
        history += [*output, result_of(output[-1], [image()]), *addition]


def test_a_requested_tier_is_not_reported_as_served(client, route):
    route.standin.queue("Fine.")

    assert client.stream(route.model, service_tier="priority").response["service_tier"] == "default"
    assert "priority" not in route.standin.requests[0].text


def test_a_text_only_chat_model_refuses_a_new_image_and_skips_an_old_one(new_gateway, chat, tmp_path):
    client = new_gateway({"providers": {"local": chat_provider(chat, tmp_path)}}).start().client
    chat.queue("Words only.")

    for history in ([user("Look.", image())], [user("Look."), A, result_of(A, [image()])]):
        error = client.stream(CHAT_MODEL, history).error
        assert error["type"] == "unsupported_input"
        assert "This chat model does not accept images" in error["message"]

    assert client.stream(CHAT_MODEL, [user("Look.", image()), user("Never mind.")]).text == "Words only."
    assert [chat.images(request) for request in chat.requests] == [[]]


def prompt_of(body):
    """Return the prompt's pieces as text, without cache markers."""
    if "max_tokens" in body:
        return [str((block.role, block.unmarked)) for block in prompt_blocks(body)]
    return [str(piece) for piece in (body["tools"], *body["messages"])]
