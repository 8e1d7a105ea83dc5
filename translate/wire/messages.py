"""A request to the Messages API, as a caller sends it. Unknown fields are ignored.

Blocks stay plain JSON, so that a misshapen or unknown one in the history does not fail the whole request.
"""

from typing import Any

from msgspec import Struct

from translate.core.jsontext import Json

Content = str | list[Any]


class Message(Struct, frozen=True, gc=False):
    """What one party said: a text, or a list of blocks."""

    role: str
    content: Content


class Tool(Struct, frozen=True):
    """A tool of the caller's own, or one that Anthropic defines and names by its `type`."""

    name: str = ""
    type: str | None = None
    description: str | None = None
    input_schema: Json | None = None

    @property
    def is_callers_own(self) -> bool:
        return self.type in (None, "custom")


class ToolChoice(Struct, frozen=True):
    """Whether the model may, must or must not call a tool."""

    type: str = "auto"
    name: str = ""
    disable_parallel_tool_use: bool | None = None


class Thinking(Struct, frozen=True):
    """Whether the model thinks, and whether the caller wants to read it."""

    type: str = ""
    budget_tokens: int | None = None
    display: str | None = None


class Format(Struct, frozen=True):
    """The schema that the answer must follow."""

    schema: Json


class OutputConfig(Struct, frozen=True):
    """The effort and the format of the answer."""

    effort: str | int | None = None
    format: Format | None = None


class Request(Struct, frozen=True):
    """The body of POST /v1/messages, and of its `count_tokens`."""

    model: str
    messages: list[Message]
    system: Content | None = None
    tools: list[Tool] | None = None
    tool_choice: ToolChoice | None = None
    max_tokens: int | None = None
    thinking: Thinking | None = None
    output_config: OutputConfig | None = None
    stop_sequences: list[str] | None = None
    temperature: float | None = None
    top_p: float | None = None
    stream: bool | None = None
