"""`gateway models` and `gateway discover`, which list the models and ask the providers for them."""

import asyncio
from collections.abc import Sequence

import msgspec

from server.commands import terminal
from server.commands.advice import NOTHING_FOUND, no_such_provider
from translate.callers.responses import picker
from translate.callers.responses.descriptions import describe
from translate.core import jsontext
from translate.core.failures import Failure
from translate.core.quoting import quoted
from translate.core.turn import Target
from translate.core.user_error import UserError
from translate.stages.route.index import ModelIndex
from transport.drivers import Upstreams
from transport.host.home import Home
from transport.registry import Registry
from transport.storage.asked import load_habits
from transport.storage.listings import load_listings
from transport.storage.settings import load_settings


class _Model(msgspec.Struct):
    """One model, as `--json` prints it. None means unknown."""

    name: str
    provider: str
    description: str
    is_default: bool
    in_picker: bool
    context_window: int | None
    input_modalities: tuple[str, ...] | None
    supports_tools: bool | None
    reasoning_efforts: tuple[str, ...] | None
    service_tiers: tuple[str, ...] | None


def models(word: str = "", /, *, json: bool = False) -> None:
    """List the models on offer, under the names that Codex uses.

    Providers that have never been asked for their models are asked now.

    Parameters
    ----------
    word
        List only the models with this in their name.
    json
        Print the list as JSON.
    """
    home = Home.locate()
    index, problems = known_models(home)
    if not index.listed:
        raise UserError("No provider has listed a model. `gateway doctor` helps." if problems else NOTHING_FOUND)
    default, shown = index.default(), picker.shown(index, load_habits(home))
    found = [
        _summary(target, is_default=target == default, in_picker=name in shown)
        for name, target in (shown | index.listed).items()
        if word.casefold() in f"{name} {target.info.display_name or ''}".casefold()
    ]
    if json:
        print(msgspec.json.format(jsontext.dumps({"version": 1, "models": found}), indent=2))
    elif found:
        _print_table(found)
    else:
        raise UserError(f"No model has {quoted(word)} in its name. `gateway discover` asks the providers again.")


def known_models(home: Home) -> tuple[ModelIndex, list[str]]:
    """Ask the providers that have no listing yet, and return every model, with the providers that failed."""
    config = load_settings(home).config
    unknown = [name for name in config.providers if name not in ModelIndex(config, load_listings(home)).discovered]
    problems = run_discovery(home, unknown, may_refresh=False, verbose=False) if unknown else []
    return ModelIndex(config, load_listings(home)), problems


def _summary(target: Target, *, is_default: bool, in_picker: bool) -> _Model:
    info = target.info
    return _Model(
        name=target.slug,
        provider=target.provider_id,
        description=describe(target),
        is_default=is_default,
        in_picker=in_picker,
        context_window=info.context_window,
        input_modalities=info.input_modalities,
        supports_tools=info.supports_tools,
        reasoning_efforts=info.reasoning_efforts,
        service_tiers=info.service_tiers,
    )


def _print_table(found: list[_Model]) -> None:
    rows = [
        (
            model.name + (" (default)" if model.is_default else ""),
            f"{model.context_window:,}" if model.context_window else "unknown",
            "unknown" if model.input_modalities is None else ", ".join(model.input_modalities) or "text",
            ", ".join(model.reasoning_efforts or ()),
            ", ".join(model.service_tiers or ()),
            "yes" if model.in_picker else "no tools" if model.supports_tools is False else "no",
        )
        for model in found
    ]
    terminal.table(("Model", "Window", "Input", "Efforts", "Tiers", "In picker"), rows, numeric=("Window",))
    if not all(model.in_picker for model in found):
        terminal.warn(
            "`gateway codex -m MODEL` starts any of them. "
            'To choose what /model shows, give the provider `models = ["PATTERN*"]` in gateway.toml.'
        )


def discover(provider_id: str | None = None, /) -> None:
    """Ask the providers for their models again. This runs no inference.

    Parameters
    ----------
    provider_id
        Ask only this provider.
    """
    home = Home.locate()
    settings = load_settings(home)
    known = list(settings.config.providers)
    if provider_id is not None and provider_id not in known:
        raise UserError(no_such_provider(provider_id, known))
    if failed := run_discovery(home, [provider_id] if provider_id else known, may_refresh=True, verbose=True):
        raise UserError(f"Discovery failed for {', '.join(failed)}. Models that were known before are kept.")
    if not ModelIndex(settings.config, load_listings(home)).listed:
        raise UserError(NOTHING_FOUND)


def run_discovery(home: Home, provider_ids: Sequence[str], *, may_refresh: bool, verbose: bool) -> list[str]:
    """Ask these providers for their models, and return those that failed.

    A provider that was only guessed counts as failed only when the user asked for it alone.
    """

    async def ask(registry: Registry, provider_id: str) -> bool:
        try:
            count = await registry.discover(provider_id, may_refresh=may_refresh)
        except Failure as failure:
            matters = provider_id not in registry.settings.guessed or (verbose and len(provider_ids) == 1)
            if matters:
                terminal.warn(f"{provider_id}: {failure.message}")
            return matters
        if verbose:
            terminal.say(f"{provider_id}: {count} {'model' if count == 1 else 'models'}")
        return False

    async def ask_all() -> list[bool]:
        async with Upstreams(home) as upstreams:
            registry = Registry(upstreams)
            return await asyncio.gather(*(ask(registry, provider_id) for provider_id in provider_ids))

    with terminal.progress(f"Asking {', '.join(provider_ids)} for models"):
        failed = asyncio.run(ask_all())
    return [provider_id for provider_id, has_failed in zip(provider_ids, failed, strict=True) if has_failed]
