"""Brings back a server that has died, and tells that from one that was stopped on purpose."""

import contextlib
import subprocess
import time
from collections.abc import Iterator

from transport.host.home import Home
from transport.host.instance import own_command
from transport.host.processes import start_detached

# The pipe closes however the server ends, but only an orderly end writes a line first.
_WAIT_FOR_DEATH = 'read -r farewell || exec "$@"'


@contextlib.contextmanager
def revived_after_death(home: Home, port: int) -> Iterator[None]:
    """Have `gateway revive` run, with this server's environment, unless the block comes to its end.

    A shell does the waiting, since it needs no polling and next to no memory.
    """
    with contextlib.suppress(OSError):
        home.stop_note.unlink()
    command = ["/bin/sh", "-c", _WAIT_FOR_DEATH, "gateway-watcher", *own_command(), "revive"]
    watcher = start_detached(command, home.environment() | {"GATEWAY_PORT": str(port)}, subprocess.PIPE)
    yield
    with contextlib.suppress(OSError):
        home.stop_note.touch(0o600)
    watcher.communicate(b"\n")


def was_stopped_under(home: Home, client: int) -> bool:
    """Return whether the last server was stopped on purpose while this process was one of its clients."""
    try:
        joined_at, stopped_at = (home.clients / str(client)).stat().st_mtime, home.stop_note.stat().st_mtime
    except OSError:
        return False
    booted_at = time.time() - time.monotonic()  # Before that, the same id was another process's.
    return booted_at < joined_at <= stopped_at
