"""Starts processes that outlive this one, and signals process groups. A launch imports this, so it needs no asyncio."""

import contextlib
import os
import subprocess
from collections.abc import Mapping, Sequence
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
