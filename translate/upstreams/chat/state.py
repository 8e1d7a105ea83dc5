"""The reasoning state that a Chat server wants back, as it lies inside a seal."""

from collections.abc import Iterable
from typing import Literal

import msgspec
from msgspec import Struct

from translate.core.jsontext import Json

ReasoningField = Literal["reasoning", "reasoning_content", "think_tags", "thought_tags", "content_part"]
"""Where reasoning came: in a field of that name, between tags at the start of the content, or as a part of it."""

_TEXT_FIELD_OF_DETAIL = {"reasoning.text": "text", "reasoning.summary": "summary"}


class State(Struct, frozen=True, omit_defaults=True):
    """The reasoning of one answer, in the form in which the server sent it."""

    field: ReasoningField | None = None  # The name under which `text` came.
    text: str = ""
    details: list[Json] = []
    signatures: dict[str, str] = {}  # Gemini's signatures, by call id.
    part_signature: str | None = None  # The signature of a `content_part`.
    made_for: str | None = None  # A hash of the request that `details` are valid for. Older chats have none.


state_decoder = msgspec.json.Decoder(State)


def joined_details(fragments: Iterable[Json]) -> list[Json]:
    """Join fragments into whole reasoning details.

    OpenRouter streams one detail as many fragments, with the signature on the last.
    """
    details: list[Json] = []
    for fragment in fragments:
        field = _TEXT_FIELD_OF_DETAIL.get(str(fragment.get("type")))
        last = details[-1] if details else {}
        continues = all(last.get(key) == fragment.get(key) for key in ("type", "index")) and not last.get("signature")
        if field and continues:
            given = {key: value for key, value in fragment.items() if value}
            details[-1] = last | given | {field: f"{last.get(field) or ''}{fragment.get(field) or ''}"}
        else:
            details.append(fragment)
    return details
