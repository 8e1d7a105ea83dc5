"""Which model a launch of Codex or Claude Code starts with, and what to offer when that model is lost."""

import shlex
from collections.abc import Collection

from msgspec import Struct

from translate.core.config import Config
from translate.core.quoting import quoted
from translate.core.turn import Target
from translate.core.user_error import UserError
from translate.stages.route.index import ModelIndex


class Saved(Struct, frozen=True):
    """The model that /model last saved, and what is known of how it got there."""

    model: str | None = None
    default_then: str | None = None  # `defaultModel` at the last launch. It is "" for none, and None if not recorded.
    predates_settings: bool = False  # Whether gateway.toml was written after the profile.


class Client(Struct, frozen=True):
    """A program that the gateway starts with a model."""

    title: str
    with_model: str  # The command that starts it, up to a model's name.


CODEX = Client("Codex", "gateway codex -m")
CLAUDE_CODE = Client("Claude Code", "gateway claude --model")


def default_name(config: Config) -> str:
    """Return `defaultModel`, or what it is an alias of, so that a changed alias counts as a changed default."""
    name = config.default_model or ""
    return config.aliases.get(name, name)


def default_wins(saved: Saved, config: Config) -> bool:
    """Whether `defaultModel` is a later choice than the saved model.

    Each new default is written to the profile, so another model there was picked in /model since. The first release
    recorded no default, and for its profiles the file that was written last decides.
    """
    if not (saved.model and config.default_model):
        return bool(config.default_model)
    return saved.predates_settings if saved.default_then is None else saved.default_then != default_name(config)


def chosen_name(saved: Saved, config: Config) -> str | None:
    return config.default_model if default_wins(saved, config) else saved.model


def starting_model(saved: Saved, index: ModelIndex) -> Target | None:
    name = chosen_name(saved, index.config)
    return index.find(name) if name else index.default()


def stand_ins(index: ModelIndex, lost: Target | None, stopped: Collection[str]) -> list[Target]:
    """Return the models to offer in place of a lost one, best first. Its own provider's comes before any other."""
    own = index.default_of(lost.provider_id) if lost else None
    targets = (own, index.default(), *map(index.default_of, index.config.providers))
    return [target for target in targets if target and target.provider_id not in stopped]


def why_lost(name: str, stopped_provider: str | None, client: Client = CODEX) -> str:
    cause = f"the server of {quoted(stopped_provider)} is not running" if stopped_provider else "no provider has it now"
    return f"{client.title} would start with {quoted(name)}, but {cause}."


def choose_another(reason: str, stand_in: Target | None, client: Client = CODEX) -> UserError:
    command = f"{client.with_model} {shlex.quote(stand_in.slug if stand_in else 'MODEL')}"
    return UserError(f"{reason} Bring it back, or choose another model with `{command}`. `gateway models` lists them.")
