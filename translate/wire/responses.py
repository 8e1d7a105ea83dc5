"""A Responses request as it is on the wire.

One loose struct stands for all items, because a tagged union would fail the whole request on an item with
no `type` or with one that we have never seen. No field is an enum, so that no error quotes a value.
"""

from typing import Any

from msgspec import Struct

from translate.core.jsontext import Json


class Part(Struct, gc=False):
    """One piece of an item's content, such as text or an image."""

    type: str = "input_text"
    text: str | None = None
    image_url: str | Json | None = None
    detail: str | None = None
    refusal: str | None = None
    encrypted_content: str | None = None


Content = str | list[Part] | Json | None


class Item(Struct, gc=False):
    """An input item of any type."""

    type: str | None = None
    role: str | None = None
    content: Content = None
    summary: Content = None
    encrypted_content: str | None = None
    call_id: str | None = None
    name: str | None = None
    namespace: str | None = None
    arguments: str | Json | None = None
    input: str | Json | None = None
    output: Content = None
    tools: list[Json] | None = None
    author: Any = None
    execution: Any = None


class MisshapenItem(Item, gc=False):
    """Takes the place of an item that has a field of the wrong type."""

    type: str | None = "misshapen"
    problem: str = ""


def newest_input_start(items: list[Item]) -> int:
    """Return the index of the last message from a user. In a sub-agent's thread, that is another agent."""
    from_the_end = range(len(items) - 1, -1, -1)
    return next((n for n in from_the_end if items[n].role == "user" or items[n].type == "agent_message"), 0)


class Grammar(Struct):
    """The format of a custom tool's input."""

    definition: str | None = None


class Tool(Struct):
    """The declaration of a tool, or of a namespace of tools."""

    type: str
    name: str | None = None
    description: str | None = None
    parameters: Json | None = None
    format: Grammar | None = None
    tools: list[Json] | None = None


class ToolChoice(Struct):
    """A `tool_choice` that names one tool or lists the allowed ones."""

    type: str
    name: str | None = None
    namespace: str | None = None
    mode: str = "auto"
    tools: "list[ToolChoice]" = []


class Reasoning(Struct):
    """The request's `reasoning` options."""

    effort: str | None = None
    summary: str | None = None


class Format(Struct):
    """The format that the answer must have."""

    type: str
    name: str | None = None
    schema: Json | None = None
    strict: bool | None = None


class Text(Struct):
    """The request's `text` options."""

    format: Format | None = None
    verbosity: str | None = None


class Request(Struct):
    """The fields of a request that the gateway reads."""

    model: str
    input: str | list[Item] | None = None
    instructions: str | None = None
    tools: list[Json] | None = None
    tool_choice: str | ToolChoice | None = None
    parallel_tool_calls: bool | None = None
    reasoning: Reasoning | None = None
    text: Text | None = None
    stream: bool | None = None
    service_tier: str | None = None
    max_output_tokens: int | None = None
    temperature: float | None = None
    top_p: float | None = None
    metadata: Json | None = None
    prompt_cache_key: str | None = None
    client_metadata: Json | None = None
    previous_response_id: Any = None
    conversation: Any = None
    background: bool | None = None
    prompt: Any = None


class RequestWithAnyItems(Request):
    """A request whose items are unchecked, so that each can be read on its own."""

    input: list[Any] | None = None


class Head(Struct):
    """Enough of a request that is otherwise wrong to answer it in the form that it asked for."""

    model: Any = None
    stream: Any = None
