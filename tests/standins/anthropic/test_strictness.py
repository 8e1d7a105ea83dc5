"""The other tests trust this stand-in to refuse and to miss the cache, so here it is seen to do both."""

import json

import pytest

from tests.standins.anthropic import MODELS, OPUS, PromptCache, check_request, stream_frames
from tests.standins.base import Refusal
from tests.standins.script import Redacted, Reply

MARKED = {"cache_control": {"type": "ephemeral"}}
TOOL = {"name": "look", "input_schema": {"type": "object"}}
CALL = {"type": "tool_use", "id": "toolu_1", "name": "look", "input": {}}
RESULT = {"type": "tool_result", "tool_use_id": "toolu_1"}


def text(words, **fields):
    return {"type": "text", "text": words, **fields}


def request(*turns, **fields):
    """The turns alternate, from the user's."""
    messages = [{"role": ("user", "assistant")[index % 2], "content": turn} for index, turn in enumerate(turns)]
    return {"model": OPUS, "max_tokens": 100, "tools": [TOOL], "messages": messages, **fields}


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        (request([text("Hi", annotations=[])]), "Extra inputs"),
        (request([text(" ")]), "non-whitespace"),
        (request("Hi", "Prefill"), "prefill"),
        (request("Hi", [CALL], [text("Note"), RESULT]), "immediately after"),
        (request([RESULT]), "unexpected"),
        (request([text("Hi", **MARKED)] * 5), "maximum of 4"),
        (request("Hi", tool_choice={"type": "any"}), "not supported"),
        (request("Hi", [{"type": "thinking", "thinking": "", "signature": "AAAA"}, CALL], [RESULT]), "signature"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_the_api_refuses_is_refused(body, complaint):
    with pytest.raises(Refusal, match=complaint):
        check_request(body)


def test_thinking_is_bound_to_its_prefix_and_its_account():
    start = next(frame for frame in stream_frames(Reply(Redacted()), request("Hi")) if b"block_start" in frame)
    thinking = json.loads(start.partition(b"data: ")[2])["content_block"]

    check_request(request("Hi", [thinking, CALL], [RESULT]))
    with pytest.raises(Refusal, match="different conversation"):
        check_request(request("Hi", [thinking, CALL], [RESULT], system="New rules."))
    with pytest.raises(Refusal, match="Invalid"):
        check_request(request("Hi", [thinking, CALL], [RESULT]), account="another")


def test_the_cache_serves_only_an_unchanged_marked_prefix_that_is_near():
    long = "Words. " * 500

    def read_after_first(later, first_marker=MARKED):
        cache = PromptCache()
        cache.serve(request([text(long, **first_marker)]), MODELS[OPUS])
        return cache.serve(later, MODELS[OPUS]).cached_tokens

    grown = request(long, "Yes.", [text("More.", **MARKED)])
    assert read_after_first(grown) > 800
    assert read_after_first(grown, first_marker={}) == 0
    assert read_after_first(grown | {"system": "New rules."}) == 0
    assert read_after_first(request(long, [text("Yes.")] * 20, [text("More.", **MARKED)])) == 0
