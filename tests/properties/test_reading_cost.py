"""Reading a stream costs work in proportion to its size, as one slow answer would stall all the others.

Work is counted and not timed. It is the lines that run, and the memory that each of them takes: joining, copying or
sorting everything so far shows as one or the other.
"""

import json
import sys
import tracemalloc

import pytest

from tests.harness.items import WEATHER
from tests.properties.routes import VARIANTS, Trip

CHAT = next(variant for variant in VARIANTS if variant.route == "chat-completions")
ANTHROPIC = next(variant for variant in VARIANTS if variant.route == "anthropic-api")
TEXT, NEWLINES = "x" * 200, "\n" * 200


def _chat(*deltas):
    chunks = [{"choices": [{"delta": delta}]} for delta in (*deltas, {"content": "Done."})]
    return CHAT, [*chunks, {"choices": [{"finish_reason": "stop"}]}]


def _fragment(arguments, call_id="a", name="get_weather"):
    return {"tool_calls": [{"index": 0, "id": call_id, "function": {"name": name, "arguments": arguments}}]}


def _anthropic(*events):
    text = {"type": "content_block_start", "content_block": {"type": "text", "text": "Done."}}
    stop = {"type": "message_delta", "delta": {"stop_reason": "end_turn"}}
    return ANTHROPIC, [*events, text, {"type": "content_block_stop"}, stop, {"type": "message_stop"}]


def _thinking(signature_pieces):
    start = {"type": "content_block_start", "content_block": {"type": "thinking", "thinking": "Hmm."}}
    piece = {"type": "content_block_delta", "delta": {"signature": TEXT}}
    return [start, *[piece] * signature_pieces, {"type": "content_block_stop"}]


def _text_blocks(count):
    start = {"type": "content_block_start", "content_block": {"type": "text", "text": "a"}}
    return [start, {"type": "content_block_stop"}] * count


FLOODS = {
    "name on each fragment": lambda n: _chat(_fragment('{"city":"'), *[_fragment(TEXT + "}")] * n, _fragment('"}')),
    "newlines": lambda n: _chat(*[{"content": NEWLINES}] * n),
    "newlines in tags": lambda n: _chat({"content": "<think>"}, *[{"content": NEWLINES}] * n, {"content": "</think>"}),
    "reasoning details": lambda n: _chat(*[{"reasoning_details": [{"type": "reasoning.text", "text": TEXT}]}] * n),
    "calls told apart by id": lambda n: _chat(
        *(_fragment("{", f"c{i}") for i in range(n)), *(_fragment("}", f"c{i}", None) for i in range(n))
    ),
    "signature pieces": lambda n: _anthropic(*_thinking(n)),
    "thinking blocks": lambda n: _anthropic(*_thinking(1) * n),
    "blocks after thinking": lambda n: _anthropic(*_thinking(1), *_text_blocks(n)),
}


def _work(variant, documents):
    """Return the lines that the route's reader runs, and the bytes that they take."""
    reader = Trip(variant, {"input": "Go", "tools": [WEATHER]}).upstream.exchange.reader
    events = [json.dumps(document).encode() for document in documents]
    lines = taken = held = 0

    def trace(*_):
        nonlocal lines, taken, held
        now, peak = tracemalloc.get_traced_memory()
        lines, taken, held = lines + 1, taken + max(peak - held, 0), now
        tracemalloc.reset_peak()
        return trace

    earlier_trace = sys.gettrace()
    tracemalloc.start()
    sys.settrace(trace)
    try:
        for event in events:
            reader.read(event)
        if variant is CHAT:
            reader.end()
    finally:
        sys.settrace(earlier_trace)
        tracemalloc.stop()
    return lines, taken


@pytest.mark.parametrize("flood", FLOODS.values(), ids=FLOODS)
def test_four_times_the_stream_is_about_four_times_the_work(flood):
    small, large = _work(*flood(100)), _work(*flood(400))

    assert all(more < 6 * less for less, more in zip(small, large, strict=True)), (small, large)
