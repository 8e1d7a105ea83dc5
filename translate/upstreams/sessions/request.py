"""One request as a CLI session needs it."""

from collections.abc import Callable, Iterable

from msgspec import Struct

from translate.core import jsontext
from translate.core.config import CliProvider
from translate.core.conversation import Conversation, Item, Options, Reasoning, Result, is_blank, split_system_prompt
from translate.core.toolbox import Toolbox
from translate.core.turn import Turn
from translate.stages import render_blocks
from translate.stages.render_blocks import Block, Shown
from translate.stages.route.index import source_of
from translate.upstreams import prompted

_ONE_CALL_AT_A_TIME = "Make at most one tool call in each reply."


class SessionRequest(Struct, frozen=True):
    """The system prompt, items and tools of one request, in the form that a CLI takes."""

    turn: Turn
    provider: CliProvider
    system: str
    items: list[Shown]
    toolbox: Toolbox
    fingerprint: str  # A hash of everything that is fixed when a session starts.
    live_thread: str | None  # It is None for a standalone session.
    fits_tool_channel: Callable[[Result], bool]
    has_native_format: bool = False  # Such an output format cannot change while calls are waiting.

    prompted_json: bool = False  # The prompt asks for JSON, as the CLI has no option for it.

    @property
    def options(self) -> Options:
        return self.turn.conversation.options

    def blocks(self, indices: Iterable[int]) -> list[Block]:
        form = self.provider.sessions.replay_format
        return [render_blocks.render(index + 1, self.items[index], self.toolbox, form) for index in indices]


def build_request(
    turn: Turn, provider: CliProvider, *, prefix: str, fixed: object, fits_tool_channel: Callable[[Result], bool]
) -> SessionRequest:
    """Return the system prompt, items and tools for a CLI.

    `prefix` starts every tool's name. `fixed` is whatever else this CLI cannot change in a running session.
    """
    conversation, target = turn.conversation, turn.target
    options = conversation.options
    instructions, items = _split(conversation)
    pacing = _ONE_CALL_AT_A_TIME if conversation.tools and not options.parallel_calls else None
    system = prompted.joined(render_blocks.guidance(provider.sessions.replay_format), pacing, *instructions)
    toolbox = Toolbox(conversation.tools.values(), prefix)
    tools = [(function.name, function.description, function.parameters) for function in toolbox.functions]
    # Neither CLI can go back from a chosen effort to none.
    fingerprint = jsontext.digest((source_of(provider), target.model, system, tools, options.effort is None, fixed))
    shown = [item for item in items if isinstance(item, Shown) and not _is_empty_reasoning(item)]
    return SessionRequest(
        turn, provider, system, shown, toolbox, fingerprint, _live_thread(turn, provider), fits_tool_channel
    )


def _live_thread(turn: Turn, provider: CliProvider) -> str | None:
    return turn.thread.id if provider.sessions.mode == "live" and not turn.thread.is_aside else None


def _split(conversation: Conversation) -> tuple[list[str], list[Item]]:
    """Split the system prompt from the items. Leading messages stay items if there is nothing else to answer."""
    instructions, items = split_system_prompt(conversation)
    return (instructions, items) if items else ([conversation.instructions], conversation.items)


def _is_empty_reasoning(item: Item) -> bool:
    return isinstance(item, Reasoning) and is_blank(item.summary)
