"""The opaque reasoning state of the hosted services. It is derived, so checking it needs no memory."""

import hashlib
import json

SKIP_VALIDATION = "skip_thought_signature_validator"


def signature(body, text):
    """Return what the model of this request signs the text with. No other model accepts it."""
    return "sig-" + _digest([_signer(body), text])[:24]


def encrypted_reasoning(body):
    return "sealed-" + _digest(_signer(body))[:24]


def signed_call_prefix(body):
    """Return how OpenRouter's stand-in starts a call id when the turn had reasoning that must come back."""
    return f"toolu_{_digest(_signer(body))[:6]}_"


def reasoning_format(body):
    return "anthropic-claude-v1" if _is_claude(body) else "google-gemini-v1"


def text_of(content):
    """Return the text of a message's content, whether that is absent, a string or a list of parts."""
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part["type"] == "text")
    return content or ""


def _signer(body):
    """Claude's signatures also hold only under the system prompt and the tools that they were made with."""
    model = body["model"].removeprefix("models/")
    if not _is_claude(body):
        return model
    system = [text_of(message["content"]) for message in body["messages"] if message["role"] == "system"]
    return [model, system, [tool["function"] for tool in body.get("tools", [])]]


def _is_claude(body):
    return "anthropic/" in body["model"]


def _digest(value):
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()
