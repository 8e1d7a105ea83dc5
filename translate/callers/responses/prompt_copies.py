"""Shortens the copies of a prompt that Codex appends to a chat at each switch of model.

Most models get the same prompt, of about 21 KB. Each copy depends only on what came before it, so the cached prefix
stays as the chat grows.
"""

import re

from msgspec.structs import replace

from translate.core.conversation import MADE_UP, Item, Message, Part

_SWITCH = re.compile(r"<model_switch>[^:]{0,200}:(.*)</model_switch>\s*", re.DOTALL)
_SHORTEST_WORTH_REPLACING = 300


def without_prompt_copies(items: list[Item], instructions: str) -> list[Item]:
    """Replace each prompt that the chat already contains by one line that says where."""
    places = [n for n, item in enumerate(items) if type(item) is Message and item.role == "developer"]
    copies = _Copies(instructions)
    for place in places:
        message = items[place]
        assert type(message) is Message
        parts = tuple(copies.shortened(part, is_first_item=place == places[0]) for part in message.parts)
        if parts != message.parts:
            items[place] = replace(message, parts=parts, source=MADE_UP)
    return items


class _Copies:
    """The prompts of one chat so far, each with the words that refer to it."""

    def __init__(self, instructions: str) -> None:
        self._places = {instructions.strip(): "at the start of this conversation"}
        self._switches = 0

    def shortened(self, part: Part, *, is_first_item: bool) -> Part:
        assert isinstance(part, str), "a developer message has no images"
        if (switch := _SWITCH.fullmatch(part)) is None:
            if is_first_item:
                self._places[part.strip()] = "at the start of this conversation"
            return part
        self._switches += 1
        prompt = switch[1].strip()
        if len(prompt) >= _SHORTEST_WORTH_REPLACING and (place := self._places.get(prompt)):
            return f"<model_switch>The model has changed. Follow the instructions given {place}.</model_switch>"
        self._places[prompt] = f"in model_switch message number {self._switches}"
        return part
