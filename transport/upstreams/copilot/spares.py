"""Copilot CLIs that are started ahead, because a start takes over a second. They hold no session and infer nothing."""

import asyncio
import os
from pathlib import Path

from translate.core.config import Config, CopilotSubscription
from translate.core.failures import Failure
from translate.core.models import Models
from translate.upstreams.copilot import launch
from translate.upstreams.sessions import seating
from transport.host.home import Home
from transport.upstreams.copilot.cli import CopilotCli, starting
from transport.upstreams.sessions.pool import Pool


class Spare:
    """A CLI that starts in the background, and remembers what it was started with."""

    def __init__(self, home: Home, provider: CopilotSubscription) -> None:
        self.cli = CopilotCli(home)
        self.provider = provider
        self._login = _stored_login(provider)
        self._start = asyncio.create_task(self._started())

    def can_serve(self, provider: CopilotSubscription, model: str) -> bool:
        """Return whether this CLI is as good as a new one. One that is still starting is."""
        if provider != self.provider or _stored_login(provider) != self._login:
            return False
        if not self._start.done():
            return True
        models = self._start.result()
        return not isinstance(models, Failure) and model in models and self.cli.connection.process.is_alive

    async def models(self) -> Models:
        """Wait for the end of the start, and return the plan's models or raise the start's Failure."""
        outcome = await self._start
        if isinstance(outcome, Failure):
            raise outcome
        return outcome

    async def close(self) -> None:
        self._start.cancel()
        await asyncio.wait([self._start])
        await self.cli.close()

    async def _started(self) -> Models | Failure:
        try:
            async with starting():
                return await self.cli.start(self.provider)
        except Failure as failure:
            self.cli.connection.process.kill()
            return failure


class Spares:
    """Keeps spare CLIs for each provider that is in use, and closes those that are of no more use."""

    def __init__(self, home: Home, pool: Pool) -> None:
        self._home = home
        self._pool = pool
        self._kept: dict[str, list[Spare]] = {}
        self._idle_timers: dict[str, asyncio.TimerHandle] = {}
        self._closing: set[asyncio.Task[None]] = set()
        self._edited: Config | None = None
        self._is_closed = False
        pool.on_reconfigure.append(self._reconfigure)

    def take(self, provider_id: str, provider: CopilotSubscription, model: str) -> Spare | None:
        """Hand over the oldest spare that can serve. The caller must close it."""
        kept = self._kept.get(provider_id)
        while kept:
            spare = kept.pop(0)
            if spare.can_serve(provider, model):
                return spare
            self._retire(spare)
        return None

    def refill(self, provider_id: str, provider: CopilotSubscription) -> None:
        """Start the spares that are missing, and keep all of them for as long as a finished session is kept."""
        if self._is_closed or (self._edited and self._edited.providers.get(provider_id) != provider):
            return
        kept = self._kept.setdefault(provider_id, [])
        while len(kept) < seating.spares_wanted(provider.sessions, self._pool.seats(provider_id)):
            kept.append(Spare(self._home, provider))
        if timer := self._idle_timers.get(provider_id):
            timer.cancel()
        seconds = provider.sessions.park_minutes * 60
        self._idle_timers[provider_id] = asyncio.get_running_loop().call_later(seconds, self.drop, provider_id)

    def drop(self, provider_id: str) -> None:
        for spare in self._kept.pop(provider_id, ()):
            self._retire(spare)

    async def close(self) -> None:
        self._is_closed = True
        for provider_id in list(self._kept):
            self.drop(provider_id)
        await asyncio.gather(*self._closing)

    def _reconfigure(self, config: Config) -> None:
        self._edited = config
        for provider_id, kept in list(self._kept.items()):
            if any(spare.provider != config.providers.get(provider_id) for spare in kept):
                self.drop(provider_id)

    def _retire(self, spare: Spare) -> None:
        task = asyncio.create_task(spare.close())
        self._closing.add(task)
        task.add_done_callback(self._closing.discard)


def _stored_login(provider: CopilotSubscription) -> list[int | None]:
    """Return a hash of each file that says who is signed in. A CLI reads them only when it starts."""
    env = launch.environment(os.environ, provider)
    home = Path(env.get("HOME", "~"))
    copilot = Path(env.get("COPILOT_HOME") or home / ".copilot")
    # Without a login of its own, the CLI uses that of `gh`.
    gh = Path(env.get("GH_CONFIG_DIR") or Path(env.get("XDG_CONFIG_HOME") or home / ".config", "gh"))
    return [_hash_of(file) for file in (copilot / "config.json", copilot / "settings.json", gh / "hosts.yml")]


def _hash_of(file: Path) -> int | None:
    try:
        return hash(file.read_bytes())
    except OSError:
        return None
