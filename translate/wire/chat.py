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
    content: str | list[Json]
    tool_call_id: str | None = None
    tool_calls: list[ToolCall] | None = None
    # Each server reads reasoning from the same field that it writes it to.
    reasoning: str | None = None
    reasoning_content: str | None = None
    reasoning_details: list[Json] | None = None
