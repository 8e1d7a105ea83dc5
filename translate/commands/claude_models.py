"""The models in Claude Code's /model, and how it is told their context windows.

It has three means for that. One shared value sets the window of every name that it does not know. The suffix `[1m]`
lifts a name to a million tokens, and is not sent on. A setting for each name lowers that again, but not below a floor.
"""

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from translate.callers.responses.picker import Habits, shown
from translate.core.config import Config, Provider
from translate.core.quoting import quoted
from translate.core.turn import Target
from translate.core.user_error import UserError
from translate.profiles.routes import spec_of
from translate.stages.route.index import ModelIndex

FLOOR = 100_000
CEILING = 1_000_000
CLAUDE_WINDOW = 200_000  # The least that it assumes for a name with a Claude model's in it, whatever the shared value.
WORKABLE_WINDOW = 48_000  # Its prompt and tools take about 27,000 tokens.
_LIFT = "[1m]"

NONE_CAN_SERVE = (
    "No model can serve Claude Code. The Claude plan is for plain `claude`, and the ChatGPT plan for Codex. "
    "Run `gateway add` to add an API key, the Copilot plan or a local server."
)
_is_claudes_own = re.compile(r"claude-[^/]*|default|best|opus|opusplan|sonnet|haiku|fable").fullmatch


class Lineup(Struct, frozen=True):
    """The models of one launch."""

    start: Target
    rows: tuple[Target, ...]
    shared_window: int

    def name_of(self, target: Target) -> str:
        assumed = CLAUDE_WINDOW if _has_claude_name(target) else self.shared_window
        return target.slug + _LIFT * (window_of(target) >= FLOOR and window_of(target) > assumed)


def can_serve(provider: Provider) -> bool:
    return spec_of(provider).refuses_messages is None


def without_plans(config: Config) -> Config:
    return replace(config, providers={name: one for name, one in config.providers.items() if can_serve(one)})


def check_served(name: str, index: ModelIndex) -> None:
    if (target := index.find(name)) and (reason := spec_of(target.provider).refuses_messages):
        raise UserError(f"{quoted(target.slug)} cannot serve Claude Code. {reason}")


def plain_name(name: str) -> str:
    return name.removesuffix(_LIFT)


def is_gateway_name(name: str, index: ModelIndex) -> bool:
    """Whether a name means something to the gateway, and nothing to plain Claude Code."""
    return not _is_claudes_own(plain_name(name)) and index.find(plain_name(name)) is not None


def window_of(target: Target) -> int:
    return min(target.info.context_window or FLOOR, CEILING)


def lineup(index: ModelIndex, habits: Habits, start: Target) -> Lineup:
    """Return Codex's picker, less the models whose window would be overstated or of no use.

    Models below the floor share the smallest of their windows. One that the chat starts with keeps its own.
    """
    least = window_of(start) if window_of(start) < FLOOR else WORKABLE_WINDOW
    fitting = [one for one in shown(index, habits).values() if window_of(one) >= _least_for(one, least)]
    rows = tuple({target.slug: target for target in (start, *fitting)}.values())
    windows = [window_of(target) for target in rows]
    return Lineup(start, rows, min(windows) if min(windows) < FLOOR else max(windows))


def notes(start: Target) -> Iterator[str]:
    window = window_of(start)
    if window < WORKABLE_WINDOW:
        yield f"{start.slug} holds {window:,} tokens, and Claude Code's own prompt takes about 27,000 of them."
    elif window < FLOOR and _has_claude_name(start):
        yield f"{start.slug} holds {window:,} tokens, but Claude Code assumes at least {FLOOR:,} for a Claude model."


def _least_for(target: Target, least: int) -> int:
    return FLOOR if _has_claude_name(target) else least


def _has_claude_name(target: Target) -> bool:
    return "claude-" in target.slug.lower()
