"""What the model reads: a seed, or a live session's next input."""

from msgspec.structs import replace

from translate.core.config import CliProvider
from translate.core.jsontext import Json
from translate.core.turn import Turn
from translate.profiles.claude import ALL_EFFORTS
from translate.stages.place_breakpoints import mark_seed, seed_needs_marker
from translate.stages.validate.request import checked_effort
from translate.upstreams import prompted
from translate.upstreams.claude.tool_server import SERVER_PREFIX, fits_tool_channel
from translate.upstreams.sessions import demands
from translate.upstreams.sessions.continuation import Step
from translate.upstreams.sessions.request import SessionRequest, build_request
from translate.wire import anthropic as wire

Content = list[wire.Text | wire.Image]

# The CLI derives a part of its system prompt from the first block, so a varying one would defeat the cache.
OPENING = "The conversation so far follows, one item at a time. An item's images come just before it."
_CLOSING = "Write the assistant's next turn."


def session_request(turn: Turn, provider: CliProvider) -> SessionRequest:
    options = turn.conversation.options
    fixed = (options.tier, options.max_output_tokens)
    request = build_request(turn, provider, prefix=SERVER_PREFIX, fixed=fixed, fits_tool_channel=fits_tool_channel)
    checked_effort(
        request.options.effort, turn.target.slug, ALL_EFFORTS
    )  # The CLI would run its default, with no error.
    return replace(request, prompted_json=options.output_format is not None)


def content(request: SessionRequest, step: Step) -> Content:
    items: Content = []
    for block in request.blocks(step.inputs):
        # The text comes last, because the CLI rebuilds an image block and loses its cache breakpoint.
        items += *map(wire.image_block, block.images), wire.Text(block.text)
    tail = prompted.joined(demands.tool_choice(request, step), demands.output_format(request, step))
    if step.earlier is None:
        items.insert(0, wire.Text(OPENING))
    if needs_own_marker(request):
        items, tail = mark_seed(items), tail or _CLOSING
    return [*items, wire.Text(tail)] if tail else items


def needs_own_marker(request: SessionRequest) -> bool:
    """Return whether the gateway must place a cache breakpoint in the seed, beside the CLI's own."""
    if request.live_thread:
        return False
    has_tail = request.options.output_format or prompted.tool_choice(request.options.tool_choice, request.toolbox)
    return seed_needs_marker(request.items, has_tail=bool(has_tail))


def changed_settings(request: SessionRequest, step: Step) -> Json:
    has_changed = step.earlier and request.options.effort and step.earlier.effort != request.options.effort
    return {"effortLevel": request.options.effort} if has_changed else {}
