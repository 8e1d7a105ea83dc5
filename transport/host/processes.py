"""Starts, signals and looks for processes. A launch imports this module, so it does without asyncio."""

import contextlib
import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO

from transport.host.home import Home
from transport.host.installation import own_command


def start_detached(
    command: Sequence[str], variables: Mapping[str, str], stdin: int | IO[bytes]
) -> subprocess.Popen[bytes]:
    """Start a program with these further variables, apart from this terminal and this folder."""
    return subprocess.Popen(
        command,
        env={**os.environ, **variables},
        cwd="/",
        stdin=stdin,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def spawn_server(home: Home, stdin: int | IO[bytes] = subprocess.DEVNULL) -> subprocess.Popen[bytes]:
    """Start an on-demand server, without waiting for it."""
    return start_detached([*own_command(), "serve", "--on-demand"], home.environment(), stdin)


def signal_group(leader: int, number: int) -> None:
    """Send a signal to a whole process group, because npm's launchers pass none on to the real program."""
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, number)


def is_running(pid: int) -> bool:
    """Return whether a process is running.

    One that has ended but that its parent has not collected, as happens in containers, does not count.
    """
    try:
        os.kill(pid, 0)
    except OSError:
        return False
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b") ")[2][:1] != b"Z"
    return True
