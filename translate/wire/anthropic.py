"""The content of a Messages request. The API refuses unknown fields, so every block is built afresh."""

from typing import Literal

from msgspec import Raw, Struct

from translate.core import conversation
from translate.core.conversation import Part
from translate.core.jsontext import Json


class Markable(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    cache_control: Json | None = None


class Text(Markable, frozen=True, tag="text"):
    text: str


class ImageSource(Struct, frozen=True, tag="base64", gc=False):
    media_type: str
    data: str


class Image(Markable, frozen=True, tag="image"):
    source: ImageSource


class ToolUse(Markable, frozen=True, tag="tool_use"):
    id: str
    name: str
    input: Raw


class ToolResult(Markable, frozen=True, tag="tool_result"):
    tool_use_id: str
    content: list[Text | Image] = []


class Thinking(Struct, frozen=True, tag="thinking", gc=False):
    thinking: str
    signature: str


class RedactedThinking(Struct, frozen=True, tag="redacted_thinking", gc=False):
    data: str


class Tool(Markable, frozen=True):
    name: str
    input_schema: Json
    description: str = ""


Block = Text | Image | ToolUse | ToolResult | Thinking | RedactedThinking


class Message(Struct, frozen=True, gc=False):
    role: Literal["user", "assistant"]
    content: list[Block]


class Prompt(Struct, frozen=True):
    """The part of a request that the cache keys on, in the cache's order."""

    tools: list[Tool]
    system: list[Text]
    messages: list[Message]


def content_blocks(parts: tuple[Part, ...]) -> list[Text | Image]:
    """The API refuses a text block with nothing but whitespace."""
    blocks: list[Text | Image] = []
    for part in parts:
        if not isinstance(part, str):
            blocks.append(image_block(part))
        elif part and not part.isspace():
            blocks.append(Text(part))
    return blocks


def image_block(image: conversation.Image) -> Image:
    return Image(ImageSource(image.media_type, image.base64))
