"""Everything that reaches an upstream, made once and closed together."""

from typing import Any

from translate.config import Config, Provider
from transport.codex import InstalledCodex
from transport.driver import Driver
from transport.home import Home
from transport.http import Clients
from transport.http_driver import HttpDriver
from transport.login.store import finish_refreshes
from transport.plan_limits import PlanLimits
from transport.recorder import Recorder


class Upstreams:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.recorder = Recorder(home)
        self.limits = PlanLimits(home, self.recorder)
        self.codex = InstalledCodex()
        self.clients = Clients()
        self._http = HttpDriver(home, self.clients, self.codex, self.limits)

    def driver(self, provider: Provider) -> Driver[Any]:
        return self._http

    def reconfigure(self, config: Config) -> None:
        pass

    def remove_leftovers(self) -> None:
        pass

    def session_statuses(self) -> list[Any]:
        return []

    async def __aenter__(self) -> "Upstreams":
        return self

    async def __aexit__(self, *_: object) -> None:
        await finish_refreshes()
        await self.clients.close()
        self.recorder.close()
