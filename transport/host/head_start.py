"""Starts the server at the very beginning of a launch, so that it loads while the launch and Codex do.

Such a server has a locked file as its standard input. The lock shows other commands that it is on its way.
This module imports little, since the head start is only as long as what comes after it.
"""

import contextlib
import fcntl
import time
from pathlib import Path

from transport.host import files
from transport.host.home import Home
from transport.host.processes import spawn_server

_PATIENCE_SECONDS = 10
_POLL_SECONDS = 0.005


def give(home: Home) -> None:
    """Start an on-demand server if there is no sign of one. Any trouble is left for `ensure_server` to report."""
    if _has_record(home):
        return
    with contextlib.suppress(OSError):
        files.make_private_folder(home.servers)
        _lock_file(home).touch(0o600)
        with _lock_file(home).open("rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            spawn_server(home, stdin=lock)


def is_under_way(home: Home) -> bool:
    """Return whether a server that was started here is alive, but does not yet listen."""
    with contextlib.suppress(OSError), _lock_file(home).open("rb") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return not _has_record(home)
    return False


def wait(home: Home) -> None:
    """Wait until a server that is on its way listens, or has failed."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while is_under_way(home) and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)


def _has_record(home: Home) -> bool:
    return any(home.servers.glob("*.json"))


def _lock_file(home: Home) -> Path:
    return home.servers / "starting.lock"
