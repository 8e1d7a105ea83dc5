"""Runs other programs that end quickly, and ends them if this process dies."""

import asyncio
import contextlib
import re
import signal
import subprocess
from collections.abc import Mapping, Sequence

from transport.host.processes import signal_group


class Watchdog:
    """A tiny shell that kills a process group when this process ends, even by SIGKILL.

    It waits for the end of a pipe that only this process holds, which works on Linux and macOS alike.
    Until then it also keeps the descriptor `holding` open.
    """

    def __init__(self, leader: int, holding: int = subprocess.DEVNULL) -> None:
        self._shell = subprocess.Popen(
            ["/bin/sh", "-c", 'read -r _; kill -s KILL -- "-$1"', "gateway-watchdog", str(leader)],
            stdin=subprocess.PIPE,
            stdout=holding,
            stderr=subprocess.DEVNULL,
            env={},
            cwd="/",
            start_new_session=True,  # A signal to the gateway's whole group must not reach it.
        )

    def close(self) -> None:
        """End the shell and leave the group alone. Call this once the group has ended, as its id may be used again."""
        with self._shell:
            self._shell.kill()
            self._shell.wait()


async def output_of(argv: Sequence[str], env: Mapping[str, str] | None = None, seconds: float = 20) -> bytes | None:
    """Return what the program printed, or None if it is missing, fails or takes too long."""
    try:
        process = await asyncio.create_subprocess_exec(
            *argv,
            env=None if env is None else dict(env),
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,
            start_new_session=True,
        )
    except OSError:
        return None
    try:
        with contextlib.closing(Watchdog(process.pid)):
            async with asyncio.timeout(seconds):
                printed, _ = await process.communicate()
    except (OSError, TimeoutError):
        return None
    finally:
        if process.returncode is None:
            signal_group(process.pid, signal.SIGKILL)
    return printed if process.returncode == 0 else None


def version_number(printed: bytes | None) -> str | None:
    """Return the number in what a program printed for `--version`."""
    number = re.search(rb"\d+\.\d+\.\d+", printed or b"")
    return number[0].decode() if number else None
