"""The fifth stage: the markers that tell an upstream which part of a prompt to cache."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import TypeVar

from msgspec.structs import replace

from translate.core import conversation
from translate.core.conversation import Item, Result, images_of
from translate.core.jsontext import Json
from translate.wire import chat
from translate.wire.anthropic import Markable, Message, Prompt, ToolResult, ToolUse

T = TypeVar("T")

MARKER = {"type": "ephemeral"}
HOUR_MARKER = {"type": "ephemeral", "ttl": "1h"}
LOOK_BACK_POSITIONS = 20  # A block is one position, and so is a run of calls or of results.


def place_breakpoints(prompt: Prompt, marker: Json = MARKER) -> Prompt:
    """Mark the last tool, the last system block and the tails of the last two messages, for the Anthropic API."""
    messages = list(prompt.messages)
    for index in {_older_marked(messages), len(messages) - 1} if messages else ():
        messages[index] = Message(messages[index].role, _mark_tail(messages[index].content, marker))
    return Prompt(_mark_tail(prompt.tools, marker), _mark_tail(prompt.system, marker), messages)


def mark_chat_parts(messages: list[chat.Message]) -> list[chat.Message]:
    """Mark the system message, the end of the previous request and the end of this one, for a Chat server.

    Only a part can carry a marker. So all input goes as parts, and a message keeps its form once the marker moves on.
    """
    answers = [index for index, message in enumerate(messages) if message.role == "assistant"]
    ends = {0, answers[-1] - 1 if answers else 0, len(messages) - 1}
    marked = list(messages)
    for index, message in enumerate(messages):
        if message.role != "assistant" and (parts := chat.parts_of(message)):
            last = parts[-1] | {"cache_control": MARKER} if index in ends else parts[-1]
            marked[index] = replace(message, content=[*parts[:-1], last])
    return marked


def seed_needs_marker(items: Iterable[Item], *, has_tail: bool) -> bool:
    """Whether the Claude Code CLI's own marker would be of no use to the next one-shot request.

    The CLI puts its marker on the last block. The next request does not repeat that block if it is a
    per-request tail, or the note that the CLI appends when it scales an image.
    """
    return has_tail or any(isinstance(item, conversation.Message | Result) and images_of(item.parts) for item in items)


def mark_seed(blocks: Sequence[T]) -> list[T]:
    """Mark the last item of a seed. The marker lasts an hour, because a shorter one may not precede the CLI's own."""
    return _mark_tail(blocks, HOUR_MARKER)


def _older_marked(messages: list[Message]) -> int:
    """Return the index of the message that gets the older of the two markers.

    That is the second last, unless a lookup from there cannot reach back to where the previous request ended.
    """
    second_last = max(0, len(messages) - 2)
    answers = (index for index in reversed(range(1, len(messages))) if messages[index].role == "assistant")
    previous_end = next(answers, second_last + 1) - 1
    since = [type(block) for message in messages[previous_end + 1 : -1] for block in message.content]
    positions = sum(1 if kind in (ToolUse, ToolResult) else len(list(run)) for kind, run in groupby(since))
    return second_last if positions < LOOK_BACK_POSITIONS else previous_end


def _mark_tail(blocks: Sequence[T], marker: Json) -> list[T]:
    marked = list(blocks)
    for index in reversed(range(len(marked))):
        if isinstance(block := marked[index], Markable):  # Thinking cannot carry a marker.
            marked[index] = replace(block, cache_control=marker)
            break
    return marked
