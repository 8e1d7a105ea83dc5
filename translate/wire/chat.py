"""The messages of a Chat Completions request."""

from msgspec import Struct

from translate.core.jsontext import Json


class Function(Struct, gc=False):
    name: str
    arguments: str


class ToolCall(Struct, omit_defaults=True, gc=False):
    id: str
    type: str
    function: Function
    extra_content: Json | None = None


class Message(Struct, omit_defaults=True, gc=False):
    """Each server reads reasoning from the field that it writes."""

    role: str
    content: str | list[Json]
    tool_call_id: str | None = None
    tool_calls: list[ToolCall] | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None
    reasoning_details: list[Json] | None = None
