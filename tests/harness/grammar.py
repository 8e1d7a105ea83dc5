"""The grammar of a Responses event stream."""

TERMINAL = {"response.completed": "completed", "response.failed": "failed", "response.incomplete": "incomplete"}

# For each kind of delta: the type of item that it belongs to, and the text that the deltas must add up to.
DELTAS = {
    "response.output_text.delta": ("message", lambda item: _joined(item["content"])),
    "response.reasoning_summary_text.delta": ("reasoning", lambda item: _joined(item["summary"])),
    "response.function_call_arguments.delta": ("function_call", lambda item: item["arguments"]),
    "response.custom_tool_call_input.delta": ("custom_tool_call", lambda item: item["input"]),
}


def check_stream(events):
    types = [event["type"] for event in events]
    assert types[:1] == ["response.created"], f"the stream opens with {types[:1]}"
    assert types.count("response.created") == 1, types
    assert [kind for kind in types if kind in TERMINAL] == types[-1:], f"not one terminal event, at the end: {types}"
    assert [event["sequence_number"] for event in events] == list(range(len(events)))
    assert len({event["response"]["id"] for event in events if "response" in event}) == 1

    added, done = _check_items(events)
    response = events[-1]["response"]
    assert response["status"] == TERMINAL[types[-1]]
    assert response["output"] == [done[index] for index in sorted(done)], "the output differs from the done items"
    if response["status"] == "completed":
        assert len(done) == len(added), "an item was left open"
        _check_usage(response["usage"])
    if response["status"] == "failed":
        assert response["error"]["code"] and response["error"]["message"]


def _check_items(events):
    added, done, deltas = [], {}, {}
    for event in (event for event in events if "response" not in event):
        kind, index = event["type"], event["output_index"]
        if kind == "response.output_item.added":
            assert index == len(added), f"item {index} is announced out of order"
            assert event["item"]["id"] not in [item["id"] for item in added], "two items share an id"
            added.append(event["item"])
            continue
        assert index < len(added) and index not in done, f"{kind} for item {index}, which is not open"
        assert (event.get("item_id") or event["item"]["id"]) == added[index]["id"], f"{kind} names another item"
        if kind in DELTAS:
            assert added[index]["type"] == DELTAS[kind][0], f"{kind} for a {added[index]['type']}"
            deltas[index, kind] = deltas.get((index, kind), "") + event["delta"]
        if kind == "response.output_item.done":
            assert event["item"]["type"] == added[index]["type"]
            done[index] = event["item"]
    for (index, kind), text in deltas.items():
        assert index not in done or DELTAS[kind][1](done[index]) == text, f"item {index} differs from its deltas"
    return added, done


def _check_usage(usage):
    assert usage["total_tokens"] == usage["input_tokens"] + usage["output_tokens"]
    assert 0 <= usage["input_tokens_details"]["cached_tokens"] <= usage["input_tokens"]
    assert usage["output_tokens_details"]["reasoning_tokens"] >= 0


def _joined(parts):
    return "".join(part.get("text", "") for part in parts)
