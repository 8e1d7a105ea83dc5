"""Cache markers: on the last tool, the last system block, and the tails of the last two messages."""

from collections.abc import Sequence
from typing import TypeVar

from msgspec.structs import replace

from translate.anthropic.wire import Markable, Message, Prompt

T = TypeVar("T")

MARKER = {"type": "ephemeral"}


def place_breakpoints(prompt: Prompt) -> Prompt:
    """The older message is marked too, because a lookup reaches back only twenty blocks from a marker."""
    last_two = [Message(message.role, _mark_tail(message.content)) for message in prompt.messages[-2:]]
    return Prompt(_mark_tail(prompt.tools), _mark_tail(prompt.system), prompt.messages[:-2] + last_two)


def _mark_tail(blocks: Sequence[T]) -> list[T]:
    marked = list(blocks)
    for index in reversed(range(len(marked))):
        if isinstance(block := marked[index], Markable):  # Thinking cannot carry a marker.
            marked[index] = replace(block, cache_control=MARKER)
            break
    return marked
