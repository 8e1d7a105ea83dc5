"""Everything that reaches an upstream, made once and closed together."""

from typing import Any

from translate.config import ClaudeSubscription, CopilotSubscription, Provider
from transport.claude.driver import ClaudeDriver
from transport.codex import InstalledCodex
from transport.copilot.driver import CopilotDriver
from transport.driver import Driver
from transport.home import Home
from transport.http import Clients
from transport.http_driver import HttpDriver
from transport.login.store import finish_refreshes
from transport.plan_limits import PlanLimits
from transport.recorder import Recorder
from transport.sessions.pool import Pool


class Upstreams:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.recorder = Recorder(home)
        self.limits = PlanLimits(home, self.recorder)
        self.codex = InstalledCodex()
        self.clients = Clients()
        self.sessions = Pool(self.recorder)
        self._http = HttpDriver(home, self.clients, self.codex, self.limits)
        self._cli_drivers: dict[type, Driver[Any]] = {
            ClaudeSubscription: ClaudeDriver(home, self.sessions, self.limits, self.recorder),
            CopilotSubscription: CopilotDriver(home, self.sessions, self.limits),
        }

    def driver(self, provider: Provider) -> Driver[Any]:
        return self._cli_drivers.get(type(provider), self._http)

    async def __aenter__(self) -> "Upstreams":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.sessions.close()
        await finish_refreshes()
        await self.clients.close()
        self.recorder.close()
