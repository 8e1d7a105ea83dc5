"""The messages of a Chat Completions request."""

from msgspec import Struct

from translate.core.jsontext import Json


class Function(Struct, gc=False):
    """The name and JSON arguments of a tool call."""

    name: str
    arguments: str


class ToolCall(Struct, omit_defaults=True, gc=False):
    """A tool call in an assistant message."""

    id: str
    type: str
    function: Function
    extra_content: Json | None = None


class Message(Struct, omit_defaults=True, gc=False):
    """A message of any role."""

    role: str
    content: str | list[Json] | None = None
    tool_call_id: str | None = None
    tool_calls: list[ToolCall] | None = None
    # Each server reads reasoning from the same field that it writes it to.
    reasoning: str | None = None
    reasoning_content: str | None = None
    reasoning_details: list[Json] | None = None


def text_part(text: str) -> Json:
    return {"type": "text", "text": text}


def parts_of(message: Message) -> list[Json]:
    """Return a message's content as a list of parts, whichever form it has."""
    content = message.content
    if isinstance(content, list):
        return content
    return [text_part(content)] if content else []
