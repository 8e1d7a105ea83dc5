"""The grammar of a Messages stream, as strict as Claude Code and the SDKs together."""

import json
import re

_DELTAS = {  # By block type, the field that each of its deltas has.
    "text": {"text_delta": "text"},
    "thinking": {"thinking_delta": "thinking", "signature_delta": "signature"},
    "tool_use": {"input_json_delta": "partial_json"},
}
# Callers skip a ping, and any event that is newer than they are.
_KNOWN_EVENTS = re.compile(r"message_(start|delta|stop)|content_block_(start|delta|stop)|error")
_COUNTS = {"input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"}


def message_in(events):
    """Check a whole stream. Return the message that it adds up to, or the error with which it ends."""
    start, *middle, last = events
    assert start["type"] == "message_start" and start["message"]["content"] == []
    ending = middle.pop() if last["type"] == "message_stop" else None
    blocks, is_open = _blocks(event for event in middle if _KNOWN_EVENTS.fullmatch(event["type"]))
    if ending is None:
        assert last["type"] == "error" and set(last["error"]) == {"type", "message"}
        return last
    assert ending["type"] == "message_delta" and not is_open
    assert set(ending["usage"]) >= _COUNTS and all(ending["usage"][name] >= 0 for name in _COUNTS)
    reason, ids = ending["delta"]["stop_reason"], [block["id"] for block in blocks if block["type"] == "tool_use"]
    # A Messages upstream may give a reason of its own, such as `refusal`, but never beside a call.
    assert reason in ("max_tokens", "stop_sequence", "tool_use") if ids else reason and reason != "tool_use"
    assert (reason == "stop_sequence") == bool(ending["delta"]["stop_sequence"])
    assert all(ids) and len(set(ids)) == len(ids)
    return start["message"] | ending["delta"] | {"content": blocks, "usage": ending["usage"]}


def _blocks(events):
    blocks, block = [], None
    for event in events:
        assert event["index"] == len(blocks) and (block is None) == (event["type"] == "content_block_start"), event
        if block is None:
            block = dict(event["content_block"])
        elif event["type"] == "content_block_delta":
            field = _DELTAS.get(block["type"], _DELTAS["tool_use"])[event["delta"]["type"]]
            block[field] = block.get(field, "") + event["delta"][field]
        else:
            assert event["type"] == "content_block_stop"
            blocks.append(_finished(block))
            block = None
    return blocks, block is not None


def _finished(block):
    if block["type"] == "tool_use":
        block["input"] = json.loads(block.pop("partial_json"))
        assert isinstance(block["input"], dict)
    assert block["type"] != "text" or block["text"], "the API refuses an empty text that comes back"
    return block
