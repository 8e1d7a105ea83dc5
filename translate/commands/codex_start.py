"""What goes with the model that Codex starts with: its effort, and the notes for the user."""

import shlex
from collections.abc import Iterator

from translate.commands import codex_settings
from translate.commands.model_choice import Saved, default_name, default_wins
from translate.core.config import CodexSubscription
from translate.core.jsontext import Json
from translate.core.turn import Target
from translate.profiles.presets import PRESETS, preset_of
from translate.stages.route.consent import alias_line, find_without_chat
from translate.stages.route.index import ModelIndex

GPT_TIP = (
    "To have your GPT models in /model too, run `gateway add chatgpt`, then `gateway login chatgpt`. "
    "With an API key, run `gateway add openai`. The gateway does not use Codex's own login."
)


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
