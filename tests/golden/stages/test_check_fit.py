"""What a caller is told when a prompt does not fit a local server's context window."""

import json

import pytest

from tests.harness.trip import Trip
from translate.core.models import Listing, ModelInfo, with_remembered_windows
from translate.settings.config_file import parse_config
from translate.stages.route.index import ModelIndex, source_of
from translate.upstreams.credentials import Access

TOOL = {"type": "function", "name": "run", "parameters": {"type": "object", "properties": {}}}
CALL = {"tool_calls": [{"index": 0, "id": "a", "function": {"name": "run", "arguments": "{}"}}]}
SENT, OVERFLOW, FINAL = "sent", "context_length_exceeded", "invalid_prompt"


def user(words):
    return {"role": "user", "content": "word " * words}


def chat(words):
    return [user(words), {"role": "assistant", "content": "Done."}, user(1)]


def begun(dialect, window, items, *, route="chat-completions", kind="turn", facts=None, **fields):
    config = parse_config(f'providers.local = {{type = "{route}", baseUrl = "http://127.0.0.1:1/v1"}}')
    info = ModelInfo(**{"dialect": dialect, "context_window": window, "served_window": window} | (facts or {}))
    index = ModelIndex(config, {"local": Listing(source_of(config.providers["local"]), {"m": info})})
    body = {"model": "local/m", "input": items, "stream": True, "tools": [TOOL], **fields}
    headers = {"x-codex-turn-metadata": json.dumps({"thread_id": "a", "request_kind": kind})}
    trip = Trip(index, json.dumps(body).encode(), headers)
    trip.render_http(lambda provider: Access())
    return trip


def answer(trip, tokens, finish="tool_calls"):
    choices = [{"delta": CALL}, {"finish_reason": finish}]
    chunks = [*({"choices": [choice]} for choice in choices), {"choices": [], "usage": {"prompt_tokens": tokens}}]
    trip.answer_http([*(f"data: {json.dumps(chunk)}\n\n".encode() for chunk in chunks), b"data: [DONE]\n\n"])


def outcome(trip):
    error = trip.translation.ended and trip.response()["error"]
    return error["code"] if error else SENT


@pytest.mark.parametrize("route", ["chat-completions", "responses-api", "anthropic-api"])
@pytest.mark.parametrize(
    ("dialect", "window", "items", "expected"),
    [
        pytest.param("llamacpp", 4096, [user(5000)], FINAL, id="the new message is too long"),
        pytest.param("ollama", 4096, [*chat(1), user(5000)], FINAL, id="and history changes nothing"),
        pytest.param("llamacpp", 4096, [user(4200)], SENT, id="in doubt"),
        pytest.param("ollama", 4096, [{"role": "user", "content": "-" * 50_000 + " " * 50_000}], SENT, id="few tokens"),
        pytest.param("llamacpp", 4096, chat(5000), SENT, id="the server judges a history"),
        pytest.param("ollama", 4096, chat(5000), OVERFLOW, id="unless it would cut it"),
        pytest.param("ollama", 4096, [user(5000), user(1)], FINAL, id="nothing to compact"),
        pytest.param("ollama", None, [user(5000)], SENT, id="unknown window"),
        pytest.param(None, 4096, [user(5000)], SENT, id="not a local server"),
    ],
)
def test_before_inference(route, dialect, window, items, expected):
    assert outcome(begun(dialect, window, items, route=route)) == expected


def test_a_remembered_window_is_kept_and_refuses_nothing():
    earlier = {"idle": ModelInfo(context_window=4096, served_window=4096), "loaded": ModelInfo(context_window=4096)}
    found = {"idle": ModelInfo(), "loaded": ModelInfo(context_window=8192), "new": ModelInfo()}
    assert with_remembered_windows(found, earlier) == found | {"idle": ModelInfo(context_window=4096)}
    assert outcome(begun("ollama", None, [user(5000)], facts={"context_window": 4096})) == SENT


def test_the_message_gives_both_sizes_and_a_setting_that_is_large_enough():
    assert begun("llamacpp", 4096, chat(1), instructions="word " * 100_000).response()["error"]["message"] == (
        "llama.cpp serves 'm' with a context window of 4,096 tokens, and this prompt needs at least 90,000. "
        "Compacting the chat cannot make it fit. Start llama-server with -c 262144. "
        "Then send your message again, or pick another model."
    )


@pytest.mark.parametrize(
    ("window", "items", "kind", "expected"),
    [
        (4096, [user(1)], "turn", FINAL),
        (65_536, [user(50_000)], "turn", FINAL),
        (4096, chat(1), "turn", OVERFLOW),
        (4096, [user(1)], "compaction", OVERFLOW),
        (None, [user(1)], "turn", OVERFLOW),
    ],
)
def test_the_servers_own_overflow(window, items, kind, expected):
    trip = begun("llamacpp", window, items, kind=kind)
    trip.answer_http([b'{"error": {"code": "context_length_exceeded"}}'], 400)
    assert outcome(trip) == expected


@pytest.mark.parametrize("finish", ["tool_calls", "length"])
@pytest.mark.parametrize(
    ("window", "items", "tokens", "expected"),
    [
        pytest.param(4096, [user(3000)], 4096, FINAL, id="trimmed to the window"),
        pytest.param(None, [user(12_000)], 4096, FINAL, id="trimmed to an unknown window"),
        pytest.param(4096, chat(4000), 2000, OVERFLOW, id="messages dropped"),
        pytest.param(4096, chat(4000), 20, OVERFLOW, id="nearly all dropped"),
    ],
)
def test_a_cut_prompt_releases_no_call(window, items, tokens, finish, expected):
    trip = begun("ollama", window, items)
    answer(trip, tokens, finish)
    assert (outcome(trip), trip.response()["output"]) == (expected, [])


@pytest.mark.parametrize(("window", "tokens"), [(4096, 3100), (4096, 0), (4096, 5000), (None, 3100), (65_536, 1500)])
def test_a_whole_prompt_keeps_its_answer(window, tokens):
    trip = begun("ollama", window, [user(3000)])
    answer(trip, tokens)
    assert [item["type"] for item in trip.response()["output"]] == ["function_call"]


@pytest.mark.parametrize(("tokens", "output"), [(4096, []), (3100, ["function_call", "message"])])
def test_text_after_a_call_does_not_release_it_before_the_usage(tokens, output):
    call = {"type": "tool_use", "id": "a", "name": "run", "input": {}}
    events = [
        {"type": "message_start", "message": {"usage": {"input_tokens": 1}}},
        {"type": "content_block_start", "index": 0, "content_block": call},
        {"type": "content_block_stop", "index": 0},
        {"type": "content_block_start", "index": 1, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 1, "delta": {"type": "text_delta", "text": "Running."}},
        {"type": "content_block_stop", "index": 1},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"input_tokens": tokens}},
        {"type": "message_stop"},
    ]
    trip = begun("ollama", 4096, [user(3000)], route="anthropic-api")
    trip.answer_http([f"data: {json.dumps(event)}\n\n".encode() for event in events])
    assert [item["type"] for item in trip.response()["output"]] == output


def test_a_model_without_tools_is_refused_only_where_tools_are_offered():
    error = begun("ollama", None, [user(1)], facts={"supports_tools": False}).response()["error"]
    assert error["code"] == FINAL and "cannot call tools" in error["message"]
    assert outcome(begun("ollama", None, [user(1)], facts={"supports_tools": False}, tools=[])) == SENT
