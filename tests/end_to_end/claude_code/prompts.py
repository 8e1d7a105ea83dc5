"""A request as the upstream's prompt cache sees it, in any of the three wire formats."""

import itertools
import json


def prompt_of(request):
    """Return the tools, the system text and each message. Cache markers move, and are no part of the prompt."""
    body = json.loads(request.text, object_hook=_without_marker)
    fixed = [body.get(field) for field in ("tools", "system", "instructions")]
    return [json.dumps(part) for part in (*fixed, *body.get("messages", ()), *body.get("input", ()))]


def assert_each_extends_the_last(requests):
    for before, after in itertools.pairwise(map(prompt_of, requests)):
        assert after[: len(before)] == before


def thoughts_in(request):
    """Return each piece of the model's reasoning that the request brings back: a seal, or a scripted "Thought"."""
    messages = request.body.get("messages", [])
    blocks = [block for message in messages if isinstance(message.get("content"), list) for block in message["content"]]
    return [
        *(item["encrypted_content"] for item in request.body.get("input", ()) if item.get("type") == "reasoning"),
        *(block["signature"] for block in blocks if block["type"] == "thinking"),
        *(message["reasoning_content"] for message in messages if "Thought" in message.get("reasoning_content", "")),
    ]


def _without_marker(fields):
    return {name: value for name, value in fields.items() if name != "cache_control"}
