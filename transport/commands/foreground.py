"""Runs Codex or Claude Code as a child, in a way that the shell cannot tell from running it directly."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from typing import NoReturn

_PASSED_ON = (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2)


def run_in_foreground(command: Sequence[str], environ: Mapping[str, str]) -> int:
    """Run a program to its end, and return its exit status, or the negative of the signal that ended it.

    It stays in this process group, so Ctrl-Z, `fg` and a resized window reach both processes.
    """
    early: list[int] = []
    heeded = [number for number in _PASSED_ON if signal.getsignal(number) != signal.SIG_IGN]  # As under `nohup`.
    before = {number: signal.signal(number, lambda sent, _: early.append(sent)) for number in heeded}
    try:
        process = subprocess.Popen(command, env=environ, close_fds=False)
        for number in heeded:
            signal.signal(number, lambda sent, _: process.send_signal(sent))
        for sent in early:
            process.send_signal(sent)
        return process.wait()
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def end_like(status: int) -> NoReturn:
    """End this process with the same exit status, or by the same signal."""
    if status < 0:
        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    sys.exit(status)


def become(command: Sequence[str], environ: Mapping[str, str]) -> NoReturn:
    sys.stdout.flush()
    os.execve(command[0], list(command), environ)
