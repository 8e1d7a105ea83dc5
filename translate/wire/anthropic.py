"""The content of a Messages request. The API refuses unknown fields, so every block is built afresh."""

import re
from typing import Literal

from msgspec import Raw, Struct

from translate.core import conversation
from translate.core.conversation import Part
from translate.core.jsontext import Json

BILLING_LINE = re.compile(r"\Ax-anthropic-billing-header:.*\n*")
"""Claude Code opens its system prompt with this line. It differs between chats, which could then share no cache."""

Relayed = Literal["message", "block", "event", "ending"]
"""What a Messages caller is given as it came: more fields of the message, a block, an event, or the last delta."""


class Markable(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """A block or tool that can carry a cache breakpoint."""

    cache_control: Json | None = None


class Text(Markable, frozen=True, tag="text"):
    """A block of text."""

    text: str


class ImageSource(Struct, frozen=True, tag="base64", gc=False):
    """An image's or a document's data, in base64."""

    media_type: str
    data: str


class Image(Markable, frozen=True, tag="image"):
    """A block that shows an image."""

    source: ImageSource


class Document(Markable, frozen=True, tag="document"):
    """A block that holds a PDF."""

    source: ImageSource


Content = Text | Image | Document


class ToolUse(Markable, frozen=True, tag="tool_use"):
    """A tool call that the model made."""

    id: str
    name: str
    input: Raw


class ToolResult(Markable, frozen=True, tag="tool_result"):
    """The result of a tool call."""

    tool_use_id: str
    content: list[Content] = []
    is_error: bool = False


class Thinking(Struct, frozen=True, tag="thinking", gc=False):
    """The model's thinking, with the signature that lets it be sent back."""

    thinking: str
    signature: str


class RedactedThinking(Struct, frozen=True, tag="redacted_thinking", gc=False):
    """Thinking that the API gives only in encrypted form."""

    data: str


class Tool(Markable, frozen=True):
    """The declaration of a tool."""

    name: str
    input_schema: Json
    description: str = ""


Block = Content | ToolUse | ToolResult | Thinking | RedactedThinking


class Message(Struct, frozen=True, gc=False):
    """The blocks of one user or assistant message."""

    role: Literal["user", "assistant"]
    content: list[Block]


class Prompt(Struct, frozen=True):
    """The part of a request that the cache keys on, in the cache's order."""

    tools: list[Tool]
    system: list[Text]
    messages: list[Message]


def content_blocks(parts: tuple[Part, ...]) -> list[Content]:
    """Return the parts as blocks. Text that is only white space is left out, because the API refuses it."""
    blocks: list[Content] = []
    for part in parts:
        if not isinstance(part, str):
            blocks.append(_attachment_block(part))
        elif part and not part.isspace():
            blocks.append(Text(part))
    return blocks


def _attachment_block(part: conversation.Image | conversation.Document) -> Image | Document:
    if isinstance(part, conversation.Image):
        return image_block(part)
    return Document(ImageSource(conversation.PDF, part.base64))


def image_block(image: conversation.Image) -> Image:
    return Image(ImageSource(image.media_type, image.base64))
