"""Bad input gets an error that names the cause, costs no upstream call, and leaves the server serving.

fixtures/callers/responses and fixtures/stages/validate have the variants.
"""

import json

import pytest

from tests.harness.client import refusal
from tests.harness.items import image, png, user
from tests.harness.providers import CHAT_MODEL, CLAUDE_MODEL

NESTED = b"[" * 100_000 + b"]" * 100_000
START = b'{"stream": true, "model": "%s", ' % CLAUDE_MODEL.encode()

# The body, and a word that the message must hold.
UNREADABLE = {
    "empty": (b"", "JSON"),
    "broken JSON": (START + b'"input": "Hel', "JSON"),
    "deep input": (START + b'"input": %s}' % NESTED, "nest"),
    "deep unknown field": (START + b'"input": "Hi", "extra": %s}' % NESTED, "nest"),
}
BAD_FIELDS = {
    "model is a number": ({"model": 7}, "model"),
    "input is a number": ({"input": 7}, "input"),
    "content is a number": ({"input": [{"role": "user", "content": 7}]}, "content"),
    "tools is a string": ({"tools": "all"}, "tools"),
    "stream is a string": ({"stream": "yes"}, "stream"),
    "effort is a number": ({"reasoning": {"effort": 7}}, "effort"),
}
BAD_ITEMS = {
    "unknown item type": (lambda: {"type": "hologram"}, "hologram"),
    "oversized image": (lambda: user(image(png() + bytes(7 * 1024 * 1024))), "8 MiB"),
}


@pytest.mark.parametrize("kind", UNREADABLE)
def test_an_unreadable_body_is_a_plain_error_even_when_streaming(client, anthropic, kind):
    content, cause = UNREADABLE[kind]

    reply = client.post_bytes(content, {"accept": "text/event-stream"})

    assert refusal(reply) == (400, "invalid_request")
    assert cause in reply.json()["error"]["message"]
    check_nothing_was_sent_and_the_server_serves(client, anthropic, CLAUDE_MODEL)


@pytest.mark.parametrize("kind", BAD_FIELDS)
def test_a_bad_field_is_named(client, anthropic, kind):
    fields, cause = BAD_FIELDS[kind]

    reply = client.post_bytes(json.dumps({"model": CLAUDE_MODEL, "input": "Hi", **fields}).encode())

    assert refusal(reply) in [(400, "invalid_request"), (400, "unsupported_input")]
    assert cause in reply.json()["error"]["message"]
    check_nothing_was_sent_and_the_server_serves(client, anthropic, CLAUDE_MODEL)


@pytest.mark.parametrize("kind", BAD_ITEMS)
def test_a_bad_item_is_refused_once_and_then_left_out(client, route, kind):
    make_item, cause = BAD_ITEMS[kind]
    history = [user("Look at this."), make_item()]

    error = client.stream(route.model, history).error

    assert error["code"] == "invalid_prompt"
    assert cause in error["message"]
    assert route.standin.requests == []

    route.standin.queue("The thread lives.")
    assert client.stream(route.model, [*history, user("Never mind.")]).text == "The thread lives."
    assert "left out" in route.standin.requests[0].text.lower()
    assert route.standin.images(route.standin.requests[0]) == []


def test_an_image_url_is_refused_and_never_fetched(client, route):
    remote = {"type": "input_image", "image_url": f"{route.standin.origin}/picture.png"}

    reply = client.post(route.model, [user(remote)])

    assert reply.status_code == 400
    assert "URL" in reply.json()["error"]["message"]
    assert "/picture.png" not in route.standin.lookups
    check_nothing_was_sent_and_the_server_serves(client, route.standin, route.model)


@pytest.mark.parametrize("model", ["nowhere/model", "unlisted-bare-name"])
def test_an_unknown_model_is_named_with_the_way_to_list_the_known_ones(client, chat, model):
    reply = client.post(model)

    assert refusal(reply) == (404, "model_not_found")
    assert model in reply.json()["error"]["message"]
    assert "gateway models" in reply.json()["error"]["message"]
    check_nothing_was_sent_and_the_server_serves(client, chat, CHAT_MODEL)


def test_half_a_surrogate_pair_does_not_cost_the_request(client, route):
    route.standin.queue("Read it.")

    assert client.post(route.model, "Cut emoji: \ud83d.").status_code == 200
    assert "Cut emoji: \ufffd." in str(route.standin.requests[0].body)


def check_nothing_was_sent_and_the_server_serves(client, standin, model):
    assert standin.requests == []
    standin.queue("Still here.")
    assert client.stream(model).text == "Still here."
