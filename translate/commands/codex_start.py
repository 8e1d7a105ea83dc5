"""Which model `gateway codex` starts with, and what the user is told about it."""

import shlex
from collections.abc import Collection, Iterator

from msgspec import Struct

from translate.commands import codex_settings
from translate.core.config import CodexSubscription, Config
from translate.core.failures import UserError, quoted
from translate.core.jsontext import Json
from translate.core.turn import Target
from translate.profiles.presets import PRESETS, preset_of
from translate.stages.route.consent import alias_line, find_without_chat
from translate.stages.route.index import ModelIndex

GPT_TIP = (
    "To have your GPT models in /model too, run `gateway add chatgpt`, then `gateway login chatgpt`. "
    "With an API key, run `gateway add openai`. The gateway does not use Codex's own login."
)


class Saved(Struct, frozen=True):
    """The model in the gateway's Codex profile, and what is known of how it got there."""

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


def default_notes(saved: Saved, index: ModelIndex) -> Iterator[str]:
    """Yield a note if the saved model and `defaultModel` disagree for the first time."""
    default = index.find(default_name(index.config))
    if not (saved.model and default) or index.find(saved.model) == default:
        return
    if default_wins(saved, index.config):
        yield f"Codex now starts with your defaultModel, {default.slug}, in place of {saved.model}."
    elif saved.default_then is None and index.find(saved.model):
        yield f"Codex starts with {saved.model}, as saved by /model. For your defaultModel: {_make_default(default)}"


def after_adding(before: Target | None, after: Target | None, added: Target) -> str:
    """Say what a new provider, whose best model is `added`, does to the model that Codex starts with."""
    if after is None or after.provider_id != added.provider_id:
        start = f"still starts with {after.slug}" if after else "does not start with it"
        return f"`gateway codex` {start}. To change that: {_make_default(added)}"
    if before is None or before.slug == after.slug:
        return f"`gateway codex` starts with {after.slug}."
    return (
        f"`gateway codex` now starts with {after.slug}, in place of {before.slug}. To go back: {_make_default(before)}"
    )


def _make_default(target: Target) -> str:
    return shlex.join(["gateway", "default", target.slug])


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


def effort_for(target: Target, saved_effort: object) -> Json:
    """Return the overrides that give this model a valid effort.

    The saved effort belongs to the saved model, and stays only if this model has it too.
    """
    if saved_effort in (target.info.reasoning_efforts or ()):
        return {}
    return {key: value for key, value in codex_settings.model_settings(target).items() if key != "model"}


def memory_notes(index: ModelIndex, target: Target, *layers: Json) -> Iterator[str]:
    """Yield a warning if Codex's memories would be refused, since Codex itself shows nothing then."""
    names = [name for name in codex_settings.memory_models(*layers) if find_without_chat(name, index) is None]
    if names:
        lines = "".join(f"\n  {alias_line(name, target)}" for name in dict.fromkeys(names))
        yield (
            "Codex's memories are on, but none are made until you choose their model, which will read your earlier "
            f"chats. To choose, add under [aliases] in gateway.toml:{lines}"
        )


def lacks_gpt(index: ModelIndex) -> bool:
    """Whether the user has neither of the providers that the tip about GPT models would add."""
    return not any(
        isinstance(provider, CodexSubscription) or preset_of(name, provider) is PRESETS["openai"]
        for name, provider in index.config.providers.items()
    )
