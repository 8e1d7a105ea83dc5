"""`gateway models` and `gateway discover`, which list the models and ask the providers for them."""

import asyncio
from collections.abc import Sequence

from server.commands import terminal
from server.commands.advice import NOTHING_FOUND
from translate.core.failures import Failure, UserError, quoted
from translate.stages.route.index import ModelIndex
from transport.drivers import Upstreams
from transport.host.home import Home
from transport.registry import Registry
from transport.storage.listings import load_listings
from transport.storage.settings import load_settings


def models() -> None:
    """List the models on offer, under the names that Codex uses.

    Providers that have never been asked for their models are asked now.
    """
    home = Home.locate()
    config = load_settings(home).config
    unknown = [name for name in config.providers if name not in ModelIndex(config, load_listings(home)).discovered]
    problems = run_discovery(home, unknown, may_refresh=False, verbose=False) if unknown else []
    index = ModelIndex(config, load_listings(home))
    if not index.listed:
        raise UserError("No provider has listed a model. `gateway doctor` helps." if problems else NOTHING_FOUND)
    default = index.default()
    rows = [
        (
            name + (" (default)" if target == default else ""),
            f"{target.info.context_window:,}" if target.info.context_window else "unknown",
            "unknown"
            if target.info.input_modalities is None
            else "text, image"
            if target.info.takes_images
            else "text",
            ", ".join(target.info.reasoning_efforts or ()),
            ", ".join(target.info.service_tiers or ()),
        )
        for name, target in index.listed.items()
    ]
    terminal.table(("Model", "Window", "Input", "Efforts", "Tiers"), rows, numeric=("Window",))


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
        raise UserError(f"There is no provider {quoted(provider_id)}. There are: {', '.join(known) or 'none'}.")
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
