"""Trying a provider before anything about it is stored."""

import asyncio
import tempfile
from pathlib import Path

from translate.config_file import parse_provider
from translate.jsontext import Json
from translate.models import Listing
from translate.routing import source_of
from transport import files
from transport.home import Home
from transport.upstreams import Upstreams


def try_provider(home: Home, provider_id: str, table: Json, key: str | None) -> Listing | None:
    """Raises the Failure of its discovery. A key on trial lies apart, so a wrong one never replaces a good one."""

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
