"""The providers and models on offer, kept current while the server runs."""

import asyncio
import contextlib
import time
from collections.abc import Iterable
from dataclasses import dataclass

from translate.core.config import Provider
from translate.core.failures import Failure
from translate.core.models import Listing, Models, with_remembered_windows
from translate.core.turn import Target
from translate.core.user_error import UserError
from translate.profiles.local_servers import local_server_of
from translate.records.status import ProviderStatus, provider_statuses
from translate.stages.route.consent import ThreadProviders
from translate.stages.route.index import ModelIndex, source_of
from transport.catalog import Catalog, CatalogCache
from transport.drivers import Upstreams
from transport.host.log import log
from transport.storage.settings import WatchedSettings
from transport.storage.watched_listings import WatchedListings

REFRESH_SECONDS = 6 * 3600
FIRST_RETRY_SECONDS = 60
REQUEST_PATIENCE_SECONDS = 10
LOCAL_PATIENCE_SECONDS = 2
LOCAL_REFRESH_SECONDS = 1
CATALOG_PATIENCE_SECONDS = 3  # Codex gives up on the catalog after five seconds.


@dataclass
class _Schedule:
    """When a provider is next asked for its models, and the task that last asked it."""

    provider: Provider
    due_at: float = 0
    retry_seconds: float = FIRST_RETRY_SECONDS
    task: asyncio.Task[None] | None = None


class Registry:
    """Keeps the settings, the listings and the model index current, and runs discovery in the background."""

    def __init__(self, upstreams: Upstreams) -> None:
        self.problems: dict[str, str] = {}  # Why each provider's last discovery failed.
        self.config_problem: str | None = None  # Why the last edit of gateway.toml is not in force, or not wholly.
        self.threads = ThreadProviders()
        self._upstreams = upstreams
        self._listings = WatchedListings(upstreams.home)
        self._watched = WatchedSettings(upstreams.home)
        self.settings = self._watched.settings
        self._schedules: dict[str, _Schedule] = {}
        self._local_refreshes: dict[str, asyncio.Task[None]] = {}
        self._catalog = CatalogCache(upstreams.home, upstreams.codex)
        self._prompt_task: asyncio.Task[None] | None = None
        self._rebuild()

    @property
    def discovering(self) -> bool:
        return bool(self._running())

    def catalog(self) -> Catalog:
        return self._catalog.of(self.index)

    def provider_statuses(self) -> list[ProviderStatus]:
        return provider_statuses(self.index, self.problems, self.settings.guessed)

    def reload(self) -> None:
        """Read gateway.toml and models.json again if they changed.

        A `stat` of each is cheap enough for any request.
        """
        if self._watched.has_changed():
            self._reload_config()
        if self._listings.has_changed():
            for provider_id in self._listings.reload():
                self.problems.pop(provider_id, None)
            self._rebuild()

    def start_due_discoveries(self) -> None:
        providers = self.settings.config.providers
        for provider_id, schedule in list(self._schedules.items()):
            if providers.get(provider_id) != schedule.provider:
                del self._schedules[provider_id]
                self.problems.pop(provider_id, None)
                if schedule.task:
                    schedule.task.cancel()
        due = [name for name, provider in providers.items() if self._claim(name, provider)]
        if self._prompt_task is None or (due and self._prompt_task.done()):
            self._prompt_task = asyncio.create_task(self._catalog.read_prompt_and_habits())

    async def index_for(self, model: str) -> ModelIndex:
        """Return the model index, after waiting a while for the first discovery that could list this model.

        The wait is needed because what discovery finds shapes the request.
        """
        target = self.index.find(model)
        if not (target and target.provider_id in self.index.discovered):
            await _wait(self._first_discoveries(target.provider_id if target else None), REQUEST_PATIENCE_SECONDS)
        return self.index

    async def catalog_after_discovery(self) -> Catalog:
        """Return the catalog for a caller that fetches it, as Codex does at its start.

        The user's habits are read now, and not after each request, so that chatting leaves the ETag alone.
        """
        habits = asyncio.create_task(self._catalog.read_habits())
        await _wait([*self._first_discoveries(), self._prompt_task, habits], CATALOG_PATIENCE_SECONDS)
        return self.catalog()

    async def discover(self, provider_id: str, *, may_refresh: bool) -> int | None:
        """Ask a provider for its models and store them, or raise the Failure of its discovery.

        Return the number of models, or None if the provider was skipped.
        """
        provider = self.settings.config.providers[provider_id]
        try:
            models = await self._upstreams.driver(provider).discover(provider_id, provider, may_refresh=may_refresh)
        except Failure as failure:
            self.problems[provider_id] = failure.message
            if self.settings.is_gone(provider_id, failure):
                await self._store(provider_id, None)
            raise
        if models is None:
            self._upstreams.recorder.event("model_metadata_skipped", provider=provider_id)
            return None
        await self._keep(provider_id, provider, models)
        return len(models)

    async def discover_quietly(self, provider_ids: Iterable[str]) -> None:
        """Ask these providers for their models. A failure is noted in `problems` instead of being raised."""

        async def ask(provider_id: str) -> None:
            with contextlib.suppress(Failure):
                await self.discover(provider_id, may_refresh=False)

        await asyncio.gather(*map(ask, provider_ids))

    async def served_window(self, target: Target) -> int | None:
        """Ask a local server for its models again, and return the context window that it serves this one with now.

        A server that does not answer keeps its listing, so that a chat outlasts its restart.
        """
        provider_id, provider = target.provider_id, target.provider
        try:
            async with asyncio.timeout(LOCAL_PATIENCE_SECONDS):
                models = await self._upstreams.driver(provider).discover(provider_id, provider, may_refresh=False)
        except (Failure, TimeoutError):
            return None
        if not models or self.settings.config.providers.get(provider_id) != provider:
            return None
        await self._keep(provider_id, provider, models)
        return models[target.model].served_window if target.model in models else None

    def refresh_after_turn(self, target: Target) -> None:
        """Ask a local server for its models in the background, since it may have been restarted with another size."""

        async def refresh() -> None:
            await self.served_window(target)
            await asyncio.sleep(LOCAL_REFRESH_SECONDS)  # Turns that end meanwhile start no other refresh.

        last = self._local_refreshes.get(target.provider_id)
        if last is None or last.done():
            self._local_refreshes[target.provider_id] = asyncio.create_task(refresh())

    async def close(self) -> None:
        running = [*self._running(), *self._local_refreshes.values()]
        for task in running:
            task.cancel()
        await asyncio.gather(*running, return_exceptions=True)

    def _first_discoveries(self, only: str | None = None) -> list[asyncio.Task[None] | None]:
        """Return the discovery tasks of providers without a listing.

        A stored listing serves until the new one is there, so nobody waits for the other providers.
        """
        return [
            schedule.task
            for name, schedule in self._schedules.items()
            if name not in self.index.discovered and only in (None, name)
        ]

    def _running(self) -> list[asyncio.Task[None]]:
        tasks = (self._prompt_task, *(schedule.task for schedule in self._schedules.values()))
        return [task for task in tasks if task and not task.done()]

    def _claim(self, provider_id: str, provider: Provider) -> bool:
        """Start a provider's discovery if it is due, and return whether it was."""
        schedule = self._schedules.setdefault(provider_id, _Schedule(provider))
        if schedule.due_at > time.time():
            return False
        schedule.due_at = time.time() + REFRESH_SECONDS
        schedule.task = asyncio.create_task(self._discover_in_background(provider_id, schedule))
        return True

    async def _discover_in_background(self, provider_id: str, schedule: _Schedule) -> None:
        try:
            await self.discover(provider_id, may_refresh=False)
            schedule.retry_seconds = FIRST_RETRY_SECONDS
        except Failure as failure:
            schedule.due_at = time.time() + schedule.retry_seconds
            schedule.retry_seconds = min(schedule.retry_seconds * 2, REFRESH_SECONDS)
            if provider_id not in self.settings.guessed:
                log.warning("%s: no model list. %s", provider_id, failure.message)
                self._upstreams.recorder.event("model_metadata_failed", provider=provider_id, code=failure.code)

    async def _keep(self, provider_id: str, provider: Provider, models: Models) -> None:
        """Store what a discovery has found, unless that is known already."""
        self.problems.pop(provider_id, None)
        earlier = {
            name: info
            for name, info in self.index.discovered.get(provider_id, {}).items()
            if (server := local_server_of(Target(provider_id, provider, name, info))) and server.loads_on_demand
        }
        listing = Listing(source_of(provider), with_remembered_windows(models, earlier))
        if not self._listings.is_stored(provider_id, listing):
            await self._store(provider_id, listing)

    async def _store(self, provider_id: str, listing: Listing | None) -> None:
        await self._listings.store(provider_id, listing)
        self._rebuild()

    def _reload_config(self) -> None:
        try:
            self._watched.reload()
        except UserError as error:
            self.config_problem = str(error)
            log.warning("%s The last good configuration stays in force.", error)
            self._upstreams.recorder.event("config_rejected")
            return
        self.settings, self.config_problem = self._watched.settings, None
        self._upstreams.recorder.event("config_reloaded")
        self._upstreams.sessions.reconfigure(self.settings.config)
        self._rebuild()
        self.start_due_discoveries()

    def _rebuild(self) -> None:
        self.index = ModelIndex(self.settings.config, self._listings.by_provider)


async def _wait(tasks: list[asyncio.Task[None] | None], seconds: float) -> None:
    if running := [task for task in tasks if task and not task.done()]:
        await asyncio.wait(running, timeout=seconds)
