"""From an upstream's bytes to the caller's events."""

import json

from hypothesis import given
from hypothesis import strategies as st

from tests.properties.answers import TOOLS, any_answers, chunkings, whole_answers
from tests.properties.damage import damaged_frames, spliced
from tests.properties.routes import Trip, calls_in, on_routes, output_of
from translate.upstreams.chat.content import ContentSplitter, Thought
from translate.wire.sse import EventSplitter

requests = st.sampled_from(
    [
        {"input": "Go", "tools": TOOLS, "reasoning": {"summary": "auto"}, **options}
        for options in ({}, {"reasoning": {"summary": "none"}}, {"text": {"format": {"type": "json_object"}}})
    ]
)
answers, good_answers = any_answers(TOOLS), whole_answers(TOOLS)
tag_like = st.lists(st.sampled_from(["<", "</", "think>", "thought>", "th", " ", "\n"]), max_size=6).map("".join)
STRICT_ROUTES = ("anthropic-api", "claude-subscription", "copilot-subscription")  # The others pass on a slip.
LARGEST_COUNT = 2**63 - 1  # For Codex and for the ledger.


@on_routes()
@given(st.data())
def test_any_cut_into_chunks_gives_the_same_events(variants, data):
    variant, request = data.draw(st.sampled_from(variants)), data.draw(requests)
    whole, cut = Trip(variant, request), Trip(variant, request)
    stream = b"".join(whole.frames(data.draw(answers)))
    if stream.endswith(b"\n\n") and data.draw(st.booleans()):
        stream = stream.replace(b"\n", data.draw(st.sampled_from([b"\r\n", b"\r"])))
    stream = data.draw(st.just(stream) | st.just(stream) | spliced(stream))

    assert cut.receive(data.draw(chunkings(stream))) == whole.receive([stream])
    assert cut.record == whole.record


@on_routes()
@given(st.data())
def test_a_truncated_stream_never_completes_and_gives_no_half_call(variants, data):
    variant, request = data.draw(st.sampled_from(variants)), data.draw(requests)
    whole = Trip(variant, request)
    frames = whole.frames(data.draw(good_answers))
    stream, output = b"".join(frames), output_of(whole.receive(frames))
    decisive = max(index for index, frame in enumerate(frames) if whole.upstream.last_word in frame)
    whole_from = len(b"".join(frames[: decisive + 1]))
    if frames[decisive].endswith(b"\n\n"):  # A last event counts without its empty line.
        whole_from -= 2
    frame_ends = [len(b"".join(frames[:count])) for count in range(len(frames))]

    for length in {*frame_ends[-6:], whole_from - 1, *data.draw(st.lists(st.integers(0, len(stream)), max_size=4))}:
        events = Trip(variant, request).receive([stream[:length]])

        begun = [event["item"] for event in events if event["type"] == "response.output_item.added"]
        assert calls_in(output_of(events)) == calls_in(output)[: len(calls_in(begun))]
        if events[-1]["type"] == "response.completed":
            assert length >= whole_from and output_of(events) == output


@on_routes()
@given(st.data())
def test_any_damage_to_a_stream_ends_in_one_terminal_event_and_only_valid_calls(variants, data):
    variant, request = data.draw(st.sampled_from(variants)), data.draw(requests)
    trip = Trip(variant, request)
    frames = trip.frames(data.draw(good_answers | answers))

    events = trip.receive(data.draw(damaged_frames(frames, trip.upstream)))

    calls = calls_in(output_of(events))
    assert len({call["call_id"] for call in calls if call["call_id"]}) == len(calls)
    for call in calls if variant.route in STRICT_ROUTES else ():
        assert (call["type"], call["name"]) in {("function_call", "get_weather"), ("custom_tool_call", "apply_patch")}
        assert isinstance(json.loads(call.get("arguments", "{}")), dict)
    usage = trip.record
    assert all(0 <= count <= LARGEST_COUNT for count in (usage.input_tokens, usage.cached_tokens, usage.output_tokens))


@given(st.data(), st.sampled_from(["think", "thought"]), st.text(" \n", max_size=3), tag_like, tag_like)
def test_leading_tags_hold_reasoning_wherever_the_deltas_cut_them(data, tag, space, thought, answer):
    thought, answer = f"Hmm{thought}".replace(f"</{tag}>", "."), f"So{answer}"
    content = f"{space}<{tag}>{thought}</{tag}>{answer}"
    splitter = ContentSplitter()

    pieces = [piece for text in data.draw(chunkings(content)) for piece in splitter.feed(text, is_flagged=False)]

    assert "".join(piece.text for piece in pieces if isinstance(piece, Thought)) == thought
    assert "".join(piece for piece in pieces if isinstance(piece, str)) == answer
    assert splitter.end() == []


@given(st.sampled_from([b'{"type": "last"}', b"[DONE]"]), st.sampled_from([b"\n", b"\r", b"\r\n"]), st.integers(0, 30))
def test_a_last_event_counts_without_its_empty_line_but_only_with_all_its_data(data, line_end, length):
    stream, splitter = (b"data: " + data + line_end * 2)[:length], EventSplitter()

    assert splitter.feed(stream) + splitter.end() == ([data] if data in stream else [])
