"""Which names get a row in Codex's catalog, in what order, and which of them its picker shows.

A name without a row still routes, but Codex then uses a prompt of its own, a wrong window and no `apply_patch`.
So a model that is not shown gets a hidden row.
"""

from collections.abc import Iterator

from msgspec import Struct

from translate.callers.responses.descriptions import is_plan
from translate.callers.responses.shortlist import shortlist
from translate.core.turn import Target
from translate.stages.route.index import ModelIndex, is_selected

# Codex asks for one of these to review an approval, if the catalog has it and the chat's model names no other.
REVIEWER_NAMES = ("gpt-5.6-luna", "codex-auto-review")

MOST_SHOWN_IN_FULL = 30
# Every row holds a prompt of 21 KB. Codex reads 1,000 rows in under half a second, and gives up after five.
MAX_SPARE_ROWS = 1000


class Habits(Struct, frozen=True):
    """What the user has done with models, beyond what gateway.toml says."""

    used: frozenset[str] = frozenset()  # The qualified names of those that have answered lately.
    asked: frozenset[str] = frozenset()  # The names that Codex was started with, as they were typed.


class Entry(Struct, frozen=True):
    """One name's place in the catalog."""

    name: str
    target: Target
    is_shown: bool


def entries(index: ModelIndex, habits: Habits) -> list[Entry]:
    """Return the picker's entries in order, and then the hidden ones."""
    in_picker = shown(index, habits)
    others = index.other_names()
    # The other names of the picker's models are the likeliest to be typed.
    likely = (name for name, target in others.items() if target.slug in in_picker)
    names = dict.fromkeys((*in_picker, *likely, *index.listed, *others))
    spare = [name for name in names if name not in REVIEWER_NAMES][:MAX_SPARE_ROWS]
    needed = sorted({*_named_in_settings(index), *index.config.aliases, *habits.used, *habits.asked})
    return [
        Entry(name, target, name in in_picker)
        for name in dict.fromkeys((*in_picker, *spare, *needed))
        if (target := index.find(name))
    ]


def shown(index: ModelIndex, habits: Habits) -> dict[str, Target]:
    """Return the picker's models. The default leads, because Codex starts with the first row, and plans follow."""
    default, providers = index.default(), index.config.providers
    favourites = {*_named_in_settings(index), *habits.used}
    in_order = sorted(providers, key=lambda provider_id: not is_plan(provider_id, providers[provider_id]))
    targets = [target for provider_id in in_order for target in _shown_of(provider_id, index, favourites)]
    return {target.slug: target for target in (default, *targets) if target and not _is_hidden_upstream(target)}


def reviewer(index: ModelIndex) -> Target | None:
    """Return the model that the user has chosen for approval reviews, by an alias of a reviewer's name."""
    return next(filter(None, (index.find(name) for name in REVIEWER_NAMES if name in index.config.aliases)), None)


def _shown_of(provider_id: str, index: ModelIndex, favourites: set[str]) -> list[Target]:
    provider, usable = index.config.providers[provider_id], index.usable_at(provider_id)
    if provider.models is not None:
        return [target for target in usable.values() if is_selected(target)]
    if len(usable) <= MOST_SHOWN_IN_FULL or is_plan(provider_id, provider):
        return sorted(usable.values(), key=lambda target: target.model not in provider.model_metadata)
    own = [target for target in usable.values() if target.slug in favourites]
    return list(filter(None, (*own, index.default_of(provider_id), *map(usable.get, shortlist(list(usable))))))


def _named_in_settings(index: ModelIndex) -> Iterator[str]:
    config = index.config
    for provider_id, provider in config.providers.items():
        yield from (f"{provider_id}/{model}" for model in provider.model_metadata)
    for name in filter(None, (config.default_model, *config.aliases)):
        if target := index.find(name):
            yield target.slug


def _is_hidden_upstream(target: Target) -> bool:
    return (target.info.codex_row or {}).get("visibility", "list") not in ("list", None)
