"""Asks providers for their models on behalf of a command, without a running server."""

import asyncio
import tempfile
from collections.abc import Iterable
from pathlib import Path

from translate.commands import key_check
from translate.commands.key_check import Trial
from translate.core import failures
from translate.core.config import KeyedProvider, Provider
from translate.core.failures import Failure
from translate.core.jsontext import Json
from translate.core.models import Listing
from translate.profiles.presets import Preset, preset_of
from translate.records.status import ProviderStatus
from translate.settings.config_file import parse_provider
from translate.stages.route.index import source_of
from translate.upstreams.credentials import key_of
from translate.wire.http import HttpResponse
from transport.drivers import Upstreams
from transport.host import files
from transport.host.home import Home
from transport.host.http import NETWORK_ERRORS, obstacle
from transport.registry import Registry
from transport.upstreams.access import read_key


def try_provider(home: Home, provider_id: str, table: Json, key: str | None) -> Trial:
    """Ask a provider that is not saved yet for its models and about its key, or raise the Failure that it gives.

    The key goes in a temporary file, so that a wrong one never replaces a good one.
    """

    async def ask(table: Json) -> Trial:
        provider = parse_provider(provider_id, table)
        preset = preset_of(provider_id, provider)
        async with Upstreams(home) as upstreams:
            listing = await _listing(upstreams, provider_id, provider, preset)
            if not (isinstance(provider, KeyedProvider) and key_of(provider)):
                return Trial(listing)
            return Trial(listing, key_is_unproven=not await _proves_key(upstreams, provider_id, provider, preset))

    if key is None:
        return asyncio.run(ask(table))
    with tempfile.NamedTemporaryFile(dir=files.make_private_folder(home.keys), prefix=".trial.") as file:
        Path(file.name).write_text(key)
        return asyncio.run(ask(table | {"apiKeyFile": file.name}))


async def _listing(upstreams: Upstreams, provider_id: str, provider: Provider, preset: Preset | None) -> Listing | None:
    try:
        models = await upstreams.driver(provider).discover(provider_id, provider, may_refresh=False)
    except Failure as failure:
        if key_check.only_lacks_listing(preset, failure):
            return None
        raise
    return None if models is None else Listing(source_of(provider), models)


async def _proves_key(upstreams: Upstreams, provider_id: str, provider: KeyedProvider, preset: Preset | None) -> bool:
    get = key_check.request_for(preset, provider, read_key(key_of(provider), upstreams.home))
    if get is None:
        return False
    try:
        response = await upstreams.clients.fetch("GET", get.url, headers=get.headers)
    except NETWORK_ERRORS as error:
        raise obstacle(provider_id, error) or failures.unreachable(provider_id) from None
    return key_check.is_proven(HttpResponse(response.status_code, response.headers, response.content))


def try_again(home: Home, provider_ids: Iterable[str]) -> list[ProviderStatus]:
    """Ask these providers again, store the models of those that answer, and return those that still fail."""

    async def discover() -> list[ProviderStatus]:
        async with Upstreams(home) as upstreams:
            registry = Registry(upstreams)
            await registry.discover_quietly(provider_ids)
            return [entry for entry in registry.provider_statuses() if entry.problem]

    return asyncio.run(discover())
