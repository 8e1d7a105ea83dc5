"""Asks providers for their models on behalf of a command, without a running server."""

import asyncio
import contextlib
import tempfile
from collections.abc import Iterable
from pathlib import Path

from translate.core.failures import Failure
from translate.core.jsontext import Json
from translate.core.models import Listing
from translate.records.status import ProviderStatus
from translate.settings.config_file import parse_provider
from translate.stages.route import source_of
from transport.drivers import Upstreams
from transport.host import files
from transport.host.home import Home
from transport.registry import Registry


def try_provider(home: Home, provider_id: str, table: Json, key: str | None) -> Listing | None:
    """Return the models of a provider that is not saved yet, or raise the Failure of its discovery.

    The key goes in a temporary file, so that a wrong one never replaces a good one.
    """

    async def discover(trial: Json) -> Listing | None:
        provider = parse_provider(provider_id, trial)
        async with Upstreams(home) as upstreams:
            models = await upstreams.driver(provider).discover(provider_id, provider, may_refresh=False)
        return None if models is None else Listing(source_of(provider), models)

    if key is None:
        return asyncio.run(discover(table))
    with tempfile.NamedTemporaryFile(dir=files.make_private_folder(home.keys), prefix=".trial.") as file:
        Path(file.name).write_text(key)
        return asyncio.run(discover(table | {"apiKeyFile": file.name}))


def try_again(home: Home, provider_ids: Iterable[str]) -> list[ProviderStatus]:
    """Ask these providers again, store the models of those that answer, and return those that still fail."""

    async def discover() -> list[ProviderStatus]:
        async with Upstreams(home) as upstreams:
            registry = Registry(upstreams)
            await discover_quietly(registry, provider_ids)
            return [entry for entry in registry.provider_statuses() if entry.problem]

    return asyncio.run(discover())


async def discover_quietly(registry: Registry, provider_ids: Iterable[str]) -> None:
    """Ask these providers for their models. A failure is noted in `registry.problems` instead of being raised."""

    async def ask(provider_id: str) -> None:
        with contextlib.suppress(Failure):  # The registry keeps it.
            await registry.discover(provider_id, may_refresh=False)

    await asyncio.gather(*map(ask, provider_ids))
