"""The promises of the first caller, for a request to the Messages API on each route that serves one."""

import json

from hypothesis import given
from hypothesis import strategies as st

from tests.harness.items import image
from tests.harness.trip import MessagesTrip
from tests.properties.answers import TOOLS, any_answers, chunkings, whole_answers
from tests.properties.conversations import words
from tests.properties.damage import damaged_frames, each_damage_at_one_place
from tests.properties.http_upstreams import assert_extends
from tests.properties.routes import BY_NAME, Trip, on_routes
from tests.properties.test_requests import unless_refused
from translate.callers.messages.stop_sequences import StopFinder
from translate.callers.messages.token_count import count_tokens
from translate.records import accounting

HTTP_ROUTES = ("anthropic-api", "chat-completions", "responses-api")
ROUTES = (*HTTP_ROUTES, "copilot-subscription")

_WEATHER = TOOLS[0]
TOOL = {"name": _WEATHER["name"], "description": _WEATHER["description"], "input_schema": _WEATHER["parameters"]}
IMAGE = {"type": "image", "source": {"type": "base64", "data": image()["image_url"].partition(",")[2]}}
QUESTION = {"role": "user", "content": "Go"}
FULL_REQUEST = {
    "model": "any",
    "system": [{"type": "text", "text": "Be brief."}],
    "messages": [
        QUESTION,
        {
            "role": "assistant",
            "content": [
                {"type": "thinking", "thinking": "Hm", "signature": "gw1"},
                {"type": "tool_use", "id": "1", "name": TOOL["name"], "input": {}},
            ],
        },
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": [IMAGE]}, IMAGE]},
    ],
    "tools": [TOOL],
    "tool_choice": {"type": "tool", "name": TOOL["name"]},
    "thinking": {"type": "enabled", "budget_tokens": 2000},
    "output_config": {"effort": "max", "format": {"schema": {"type": "object"}}},
    "stop_sequences": ["END"],
    "max_tokens": 4096,
}

requests = st.sampled_from(
    [
        {"messages": [QUESTION], "tools": [TOOL], "max_tokens": 32_000, "thinking": {"type": "adaptive", **display}}
        for display in ({}, {"display": "omitted"})
    ]
)
answers, good_answers = any_answers([_WEATHER]), whole_answers([_WEATHER])


class Asked(MessagesTrip, Trip):
    """A streamed Messages request on one variant of a route."""


def text_block(text):
    return {"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}


@given(each_damage_at_one_place(FULL_REQUEST))
def test_any_value_in_any_field_gives_a_turn_or_a_named_client_error(bodies):
    for body in bodies:
        for variant in map(BY_NAME.get, ("claude-opus-5", "vllm", "api", "copilot")):
            with unless_refused(variant):
                assert json.loads(count_tokens(body))["input_tokens"] > 0
                assert accounting.shape_of(Asked(variant, body).translation.turn)


@on_routes(*ROUTES)
@given(st.data())
def test_any_cut_into_chunks_gives_the_same_events(variants, data):
    variant, request = data.draw(st.sampled_from(variants)), data.draw(requests)
    whole, cut = Asked(variant, request), Asked(variant, request)
    stream = b"".join(whole.frames(data.draw(answers)))

    whole.upstream.answer(whole, [stream])
    cut.upstream.answer(cut, data.draw(chunkings(stream)))

    if whole.translation.failure:  # One that comes with a forwarded stream's first bytes is still an HTTP error.
        assert cut.response()["error"]["message"] == whole.response()["error"]["message"]
    else:
        assert cut.response() == whole.response()


@on_routes(*ROUTES)
@given(st.data())
def test_a_truncated_stream_is_an_error_or_the_whole_answer(variants, data):
    variant, request = data.draw(st.sampled_from(variants)), data.draw(requests)
    whole, cut = Asked(variant, request), Asked(variant, request)
    stream = b"".join(whole.frames(data.draw(good_answers)))

    whole.upstream.answer(whole, [stream])
    cut.upstream.answer(cut, [stream[: data.draw(st.integers(0, len(stream)))]])

    assert cut.response()["type"] == "error" or cut.response()["content"] == whole.response()["content"]


@on_routes(*ROUTES)
@given(st.data())
def test_any_damage_to_a_stream_leaves_the_answer_within_the_grammar(variants, data):
    trip = Asked(data.draw(st.sampled_from(variants)), data.draw(requests))
    frames = trip.frames(data.draw(good_answers | answers))

    trip.upstream.answer(trip, data.draw(damaged_frames(frames, trip.upstream)))

    assert (trip.response()["type"] == "error") == (trip.record.outcome == "failed")


@on_routes(*HTTP_ROUTES)
@given(st.data())
def test_each_round_of_a_chat_only_appends_upstream(variants, data):
    """As in Claude Code, the newest text is a marked block, which is a string from the next round on."""
    variant, request = data.draw(st.sampled_from(variants)), data.draw(requests)
    history, before = [QUESTION], []
    for number in range(1, 4):
        note = data.draw(words)
        trip = Asked(variant, request | {"messages": [*history, {"role": "system", "content": [text_block(note)]}]})
        trip.upstream.check()
        assert_extends(before, trip.upstream.prompt(), variant)
        before = trip.upstream.prompt()
        trip.receive(trip.frames(data.draw(good_answers), number))
        said = trip.response()["content"]
        results = [{"type": "tool_result", "tool_use_id": b["id"], "content": "ok"} for b in said if "id" in b]
        history += [
            {"role": "system", "content": note},
            {"role": "assistant", "content": said},
            {"role": "user", "content": results or "More"},
        ]


@given(st.lists(st.text("ab", max_size=4)), st.text("ab", min_size=1, max_size=4))
def test_a_text_ends_at_its_stop_sequence_however_it_is_cut(pieces, sequence):
    finder = StopFinder([sequence])

    shown = "".join(map(finder.feed, pieces)) + finder.end()

    assert (shown, finder.found or "") == "".join(pieces).partition(sequence)[:2]
