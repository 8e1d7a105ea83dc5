"""A model's earlier reasoning, put back into its message in the form in which it came."""

import hashlib

from translate.core import jsontext
from translate.core.jsontext import Json
from translate.profiles.chat import Dialect
from translate.profiles.families import family_of
from translate.upstreams.chat.state import State
from translate.wire import chat as wire

FOREIGN_CALL_SIGNATURE = "skip_thought_signature_validator"
NO_REASONING = " "  # Some servers that demand the field take an empty one for a missing one.

_TAGS = {"think_tags": "think", "thought_tags": "thought"}


class Binding:
    """Computes `State.made_for`: a hash of the model and, if the model signs its prefix, of the prompt so far."""

    def __init__(self, model: str, tools: list[Json]) -> None:
        self._covers_prompt = family_of(model).signs_prefix
        self._hash = hashlib.sha256(jsontext.encode((model, tools if self._covers_prompt else None)))
        self._hashed = 0

    def after(self, messages: list[wire.Message]) -> str:
        """Return the hash for an answer to these messages, which must start with those of the last call."""
        if self._covers_prompt:
            for message in messages[self._hashed :]:
                self._hash.update(jsontext.encode(message))
            self._hashed = len(messages)
        return self._hash.hexdigest()[:24]


def assistant_message(text: str, calls: list[wire.ToolCall], states: list[State], dialect: Dialect) -> wire.Message:
    """Return one turn of the model's as one message."""
    message = wire.Message("assistant", text, tool_calls=calls or None)
    if states:
        _restore_fields(message, states)
        message.content = _content(text, states)
    if states or dialect.needs_call_signature:
        _sign(calls, states, dialect)
    if dialect.needs_reasoning_field and message.reasoning_content is None:
        message.reasoning_content = NO_REASONING
    if not (message.content or dialect.takes_empty_content):
        message.content = None
    return message


def _restore_fields(message: wire.Message, states: list[State]) -> None:
    for state in states:
        if state.field in ("reasoning", "reasoning_content"):
            setattr(message, state.field, (getattr(message, state.field) or "") + state.text)
        if state.details:
            message.reasoning_details = (message.reasoning_details or []) + state.details


def _content(text: str, states: list[State]) -> str | list[Json]:
    """Return a message's text, after any reasoning that came as a part of the content."""
    tagged = (f"<{tag}>{state.text}</{tag}>" for state in states if (tag := _TAGS.get(state.field or "")))
    text = "".join(tagged) + text
    parts = [state for state in states if state.field == "content_part"]
    if not parts:
        return text
    thinking: Json = {"type": "thinking", "thinking": [wire.text_part("".join(part.text for part in parts))]}
    if signatures := [part.part_signature for part in parts if part.part_signature]:
        thinking["signature"] = signatures[-1]
    return [thinking, wire.text_part(text)] if text else [thinking]


def _sign(calls: list[wire.ToolCall], states: list[State], dialect: Dialect) -> None:
    """Attach each call's signature.

    Gemini wants a signature on the first call of a turn, and names a stand-in for calls that it did not make.
    """
    signatures = {calls[0].id: FOREIGN_CALL_SIGNATURE} if calls and dialect.needs_call_signature else {}
    for state in states:
        signatures |= state.signatures
    for call in calls:
        if signature := signatures.get(call.id):
            call.extra_content = {"google": {"thought_signature": signature}}
