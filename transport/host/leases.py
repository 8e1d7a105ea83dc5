"""The programs that use the server. Each has a file, named by its process id, that keeps an on-demand server up."""

import os

from transport.host import files
from transport.host.home import Home
from transport.host.processes import is_running


def register_client(home: Home, pid: int | None = None) -> None:
    """Keep an on-demand server running for as long as a process does: by default this one, also as Codex."""
    (files.make_private_folder(home.clients) / str(os.getpid() if pid is None else pid)).touch()


def has_clients(home: Home) -> bool:
    """Return whether another registered process still runs, and forget those that have ended."""
    others = [
        lease for lease in home.clients.glob("[0-9]*") if lease.name.isdecimal() and int(lease.name) != os.getpid()
    ]
    ended = [lease for lease in others if not is_running(int(lease.name))]
    for lease in ended:
        lease.unlink(missing_ok=True)
    return len(others) > len(ended)
