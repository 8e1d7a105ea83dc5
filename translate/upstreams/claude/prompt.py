"""What the model reads: a seed, or a live session's next input."""

from msgspec.structs import replace

from translate.core.config import CliProvider
from translate.core.conversation import Message, Result, images_of
from translate.core.jsontext import Json
from translate.core.models import checked_effort
from translate.core.turn import Turn
from translate.profiles.claude import ALL_EFFORTS
from translate.upstreams import prompted
from translate.upstreams.claude.tool_server import SERVER_PREFIX, fits_tool_channel
from translate.upstreams.sessions import demands
from translate.upstreams.sessions.continuation import Step
from translate.upstreams.sessions.request import Script, write_script
from translate.wire import anthropic as wire

Content = list[wire.Text | wire.Image]

# The CLI derives a part of its system prompt from the first block, so a varying one would defeat the cache.
OPENING = "The conversation so far follows, one item at a time. An item's images come just before it."
_CLOSING = "Write the assistant's next turn."
_MARKER = {"type": "ephemeral", "ttl": "1h"}


def script_of(turn: Turn, provider: CliProvider) -> Script:
    options = turn.conversation.options
    fixed = (options.tier, options.max_output_tokens)
    script = write_script(turn, provider, prefix=SERVER_PREFIX, fixed=fixed, fits_tool_channel=fits_tool_channel)
    checked_effort(script.effort, turn.target.slug, ALL_EFFORTS)  # The CLI would run its default, with no error.
    return script


def content(script: Script, step: Step) -> Content:
    items: Content = []
    for block in script.blocks(step.inputs):
        # The text comes last, because the CLI rebuilds an image block and loses its cache marker.
        items += *map(wire.image_block, block.images), wire.Text(block.text)
    tail = prompted.joined(demands.tool_choice(script, step), demands.output_format(script, step))
    if step.earlier is None:
        items.insert(0, wire.Text(OPENING))
    if needs_own_marker(script):
        items[-1], tail = replace(items[-1], cache_control=_MARKER), tail or _CLOSING
    return [*items, wire.Text(tail)] if tail else items


def needs_own_marker(script: Script) -> bool:
    """The CLI marks the last block for the cache, which is no use if the next one-shot request will not repeat it.

    That is so for a per-request tail, and for the note that the CLI appends when it scales an image.
    """
    if script.live_thread:
        return False
    has_tail = script.options.output_format or prompted.tool_choice(script.options.tool_choice, script.toolbox)
    return bool(has_tail) or any(isinstance(item, Message | Result) and images_of(item.parts) for item in script.items)


def changed_settings(script: Script, step: Step) -> Json:
    has_changed = step.earlier and script.effort and step.earlier.effort != script.effort
    return {"effortLevel": script.effort} if has_changed else {}
