"""A Responses request as it is on the wire.

One loose struct stands for all items, because a tagged union would fail the whole request on an item with
no `type` or with one that we have never seen. No field is an enum, so that no error quotes a value.
"""

from typing import Any

from msgspec import Struct

from translate.core.jsontext import Json


class Part(Struct, gc=False):
    type: str = "input_text"
    text: str | None = None
    image_url: str | Json | None = None
    detail: str | None = None
    refusal: str | None = None
    encrypted_content: str | None = None


Content = str | list[Part] | Json | None


class Item(Struct, gc=False):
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


class MisshapenItem(Item, gc=False):
    """Takes the place of an item that has a field of the wrong type."""

    type: str | None = "misshapen"
    problem: str = ""


def newest_input_start(items: list[Item]) -> int:
    """Return the index of the last message from a user. In a sub-agent's thread, that is another agent."""
    from_the_end = range(len(items) - 1, -1, -1)
    return next((n for n in from_the_end if items[n].role == "user" or items[n].type == "agent_message"), 0)


class Grammar(Struct):
    definition: str | None = None


class Tool(Struct):
    type: str
    name: str | None = None
    description: str | None = None
    parameters: Json | None = None
    format: Grammar | None = None
    tools: list[Json] | None = None


class ToolChoice(Struct):
    type: str
    name: str | None = None
    namespace: str | None = None
    mode: str = "auto"
    tools: "list[ToolChoice]" = []


class Reasoning(Struct):
    effort: str | None = None
    summary: str | None = None


class Format(Struct):
    type: str
    name: str | None = None
    schema: Json | None = None
    strict: bool | None = None


class Text(Struct):
    format: Format | None = None
    verbosity: str | None = None


class Request(Struct):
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
    input: list[Any] | None = None


class Head(Struct):
    """Enough of a request that is otherwise wrong to answer it in the form that it asked for."""

    model: Any = None
    stream: Any = None
