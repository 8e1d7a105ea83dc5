"""Runs other programs that end quickly, and signals process groups."""

import asyncio
import contextlib
import os
import signal
from collections.abc import Mapping, Sequence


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
        async with asyncio.timeout(seconds):
            printed, _ = await process.communicate()
    except TimeoutError:
        return None
    finally:
        if process.returncode is None:
            signal_group(process.pid, signal.SIGKILL)
    return printed if process.returncode == 0 else None


def signal_group(leader: int, number: int) -> None:
    """Send a signal to a whole process group, because npm's launchers pass none on to the real program."""
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, number)
