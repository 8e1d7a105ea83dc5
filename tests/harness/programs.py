"""What every child process needs: a pinned program, a clean environment, a port, and an end."""

import contextlib
import os
import random
import shutil
import signal
import socket
import time
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
PINNED_CLIS = REPOSITORY / "tools" / "clis" / "node_modules" / ".bin"
PATIENCE_SECONDS = 60  # Only a failing test waits this long.

# Below the range that the system hands out, so no outgoing connection takes a port during a restart.
PORTS = range(12_000, 32_000)


def is_installed(name):
    return (PINNED_CLIS / name).exists() and shutil.which("node") is not None


def pinned_cli(name):
    """Return the path of a vendor's CLI. Without it the test is skipped, or fails under CI."""
    if not is_installed(name):
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop(f"{name} is missing: install Node, then run `npm install` in tools/clis")
    return PINNED_CLIS / name


def private_path(folder, clis):
    """Fill a folder with the named CLIs and the Node that starts them, to serve as a whole PATH."""
    folder.mkdir(parents=True, exist_ok=True)
    targets = {name: pinned_cli(name) for name in clis}
    if targets:
        targets["node"] = shutil.which("node")
    for name, target in targets.items():
        if not (folder / name).exists():
            (folder / name).symlink_to(target)
    return folder


def clean_environment(home, path):
    """Nothing is inherited, so no key, login or proxy of the developer's reaches a child."""
    (home / "tmp").mkdir(parents=True, exist_ok=True)
    return {"HOME": str(home), "PATH": str(path), "TMPDIR": str(home / "tmp"), "LANG": "C.UTF-8", "NO_COLOR": "1"}


def free_port():
    while True:
        port = random.SystemRandom().choice(PORTS)
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return port


def eventually(observe, what, timeout=PATIENCE_SECONDS):
    """Return the first true value of `observe()`."""
    deadline = time.monotonic() + timeout
    while not (value := observe()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.03)
    return value


def kill_group(process):
    """End a process that was started with `start_new_session`, and its children."""
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
