"""`gateway revive`, which the watcher of a server runs once that server has died. It is not in the help."""

import time

from translate.commands.service import RESTART_SECONDS
from transport.commands import service
from transport.host import instance, leases
from transport.host.home import Home
from transport.storage.settings import load_settings

_PAUSE_SECONDS = 0.5  # The port comes free meanwhile, and a server that keeps dying does not take a whole core.


def revive() -> None:
    """Start the server again if a Codex still needs it. A service gets the time to do that itself."""
    home = Home.locate()
    if leases.has_clients(home):
        time.sleep(2 * RESTART_SECONDS if service.runs_from(home) else _PAUSE_SECONDS)
        instance.ensure_server(home, load_settings(home).config)
