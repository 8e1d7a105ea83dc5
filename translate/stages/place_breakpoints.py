"""Cache markers: on the last tool, the last system block, and the tails of the last two messages."""

from collections.abc import Sequence
from itertools import groupby
from typing import TypeVar

from msgspec.structs import replace

from translate.wire.anthropic import Markable, Message, Prompt, ToolResult, ToolUse

T = TypeVar("T")

MARKER = {"type": "ephemeral"}
LOOK_BACK_POSITIONS = 20  # A block is one position, and so is a run of calls or of results.


def place_breakpoints(prompt: Prompt) -> Prompt:
    messages = list(prompt.messages)
    for index in {_older_marked(messages), len(messages) - 1} if messages else ():
        messages[index] = Message(messages[index].role, _mark_tail(messages[index].content))
    return Prompt(_mark_tail(prompt.tools), _mark_tail(prompt.system), messages)


def _older_marked(messages: list[Message]) -> int:
    """The second last message, unless a lookup from there cannot reach back to where the previous request ended."""
    second_last = max(0, len(messages) - 2)
    answers = (index for index in reversed(range(1, len(messages))) if messages[index].role == "assistant")
    previous_end = next(answers, second_last + 1) - 1
    since = [type(block) for message in messages[previous_end + 1 : -1] for block in message.content]
    positions = sum(1 if kind in (ToolUse, ToolResult) else len(list(run)) for kind, run in groupby(since))
    return second_last if positions < LOOK_BACK_POSITIONS else previous_end


def _mark_tail(blocks: Sequence[T]) -> list[T]:
    marked = list(blocks)
    for index in reversed(range(len(marked))):
        if isinstance(block := marked[index], Markable):  # Thinking cannot carry a marker.
            marked[index] = replace(block, cache_control=MARKER)
            break
    return marked
