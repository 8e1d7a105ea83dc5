"""The catalog that the server gives to Codex, rendered again only when something in it has changed."""

import asyncio
import hashlib
from dataclasses import dataclass

from translate.callers.responses.catalog import render_catalog
from translate.callers.responses.picker import Habits
from translate.core import jsontext
from translate.stages.route.index import ModelIndex
from transport.host.codex import InstalledCodex
from transport.host.home import Home
from transport.storage.asked import load_habits


@dataclass(frozen=True)
class Catalog:
    """The body that `GET /v1/models` serves, and its ETag."""

    body: bytes
    etag: str


class CatalogCache:
    """Keeps the rendered catalog, with the two things besides the models that it depends on."""

    def __init__(self, home: Home, codex: InstalledCodex) -> None:
        self._home = home
        self._codex = codex
        self._base_prompt: str | None = None
        self._habits = Habits()
        self._index: ModelIndex | None = None
        self._catalog: Catalog | None = None

    def of(self, index: ModelIndex) -> Catalog:
        if self._catalog is None or index is not self._index:
            body = jsontext.encode(render_catalog(index, self._base_prompt, self._habits))
            self._index, self._catalog = index, Catalog(body, f'"{hashlib.sha256(body).hexdigest()[:24]}"')
        return self._catalog

    async def read_prompt_and_habits(self) -> None:
        facts, _ = await asyncio.gather(self._codex.facts(), self.read_habits())
        self._base_prompt, self._catalog = facts.base_prompt, None

    async def read_habits(self) -> None:
        habits = await asyncio.to_thread(load_habits, self._home, self._habits)
        if habits != self._habits:
            self._habits, self._catalog = habits, None
