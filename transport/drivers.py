"""Creates the drivers, and picks the one for a provider's route."""

from typing import Any, assert_never

from translate.core.config import ClaudeSubscription, CopilotSubscription, HttpProvider, Provider
from transport.host.codex import InstalledCodex
from transport.host.home import Home
from transport.host.http import Clients
from transport.storage.caps import Caps
from transport.storage.plan_limits import PlanLimits
from transport.storage.recorder import Recorder
from transport.upstreams.claude.driver import ClaudeDriver
from transport.upstreams.copilot.driver import CopilotDriver
from transport.upstreams.driver import Driver
from transport.upstreams.http_driver import HttpDriver
from transport.upstreams.login.store import finish_refreshes
from transport.upstreams.search.driver import SearchDriver
from transport.upstreams.sessions.pool import Pool


class Upstreams:
    """Owns the drivers and what they share, such as HTTP clients and CLI sessions, and closes them together."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self.recorder = Recorder(home)
        self.limits = PlanLimits(home, self.recorder)
        self.caps = Caps(home, self.recorder, self.limits)
        self.codex = InstalledCodex()
        self.clients = Clients()
        self.sessions = Pool(self.recorder)
        self._http = HttpDriver(home, self.clients, self.codex, self.limits)
        self._claude = ClaudeDriver(home, self.sessions, self.limits, self.recorder)
        self._copilot = CopilotDriver(home, self.sessions, self.limits)
        self.search = SearchDriver(home, self._http, self.limits, self.recorder)

    def driver(self, provider: Provider) -> Driver[Any]:
        if isinstance(provider, HttpProvider):
            return self._http
        match provider:
            case ClaudeSubscription():
                return self._claude
            case CopilotSubscription():
                return self._copilot
            case _:
                assert_never(provider)

    async def __aenter__(self) -> "Upstreams":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._copilot.close()
        await self.sessions.close()
        await self._http.close()
        await finish_refreshes()
        await self.clients.close()
        await self.caps.close()
        self.recorder.close()
