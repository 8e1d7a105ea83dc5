"""The reasoning state that a Chat server wants back, as it lies inside a seal."""

from typing import Literal

import msgspec
from msgspec import Struct

from translate.core.jsontext import Json

ReasoningField = Literal["reasoning", "reasoning_content", "think_tags", "thought_tags", "content_part"]
"""Where reasoning came: in a field of that name, between tags at the start of the content, or as a part of it."""


class State(Struct, frozen=True, omit_defaults=True):
    """The reasoning of one answer, in the form in which the server sent it."""

    field: ReasoningField | None = None  # The name under which `text` came.
    text: str = ""
    details: list[Json] = []
    signatures: dict[str, str] = {}  # Gemini's signatures, by call id.
    part_signature: str | None = None  # The signature of a `content_part`.
    made_for: str | None = None  # A hash of the request that `details` are valid for. Older chats have none.


state_decoder = msgspec.json.Decoder(State)
