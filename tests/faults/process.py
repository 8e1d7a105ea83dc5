"""A gateway's process, watched and limited from outside."""

import contextlib
import os
import re
import resource
import sqlite3
from pathlib import Path

MIB = 1024 * 1024


class Watched:
    def __init__(self, gateway):
        self._home = gateway.home
        self._pid = gateway.process.pid
        self._proc = Path("/proc", str(self._pid))

    def memory(self, field="VmRSS"):
        return int(re.search(rf"{field}:\s*(\d+)", (self._proc / "status").read_text())[1]) * 1024

    def bytes_read(self):
        return int(re.search(r"rchar: (\d+)", (self._proc / "io").read_text())[1])

    def descriptors(self):
        return len(os.listdir(self._proc / "fd"))

    def folders(self):
        return list((self._home / "sessions").glob("*"))

    def cli_processes(self):
        """They are known by their working folder, so that one which has lost its parent counts too."""
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if (process / "cwd").readlink().is_relative_to(self._home / "sessions"):
                    found.append(int(process.name))
        return found

    def capped_memory(self, size):
        return self._limited(resource.RLIMIT_AS, size)

    def full_disk(self):
        """With no room for any file, each write fails as on a full disk."""
        return self._limited(resource.RLIMIT_FSIZE, 0)

    @contextlib.contextmanager
    def locked_ledger(self):
        with contextlib.closing(sqlite3.connect(self._home / "ledger.sqlite3", timeout=60)) as database:
            database.execute("BEGIN EXCLUSIVE")
            yield

    @contextlib.contextmanager
    def _limited(self, what, value):
        before = resource.prlimit(self._pid, what)
        resource.prlimit(self._pid, what, (value, before[1]))
        try:
            yield
        finally:
            resource.prlimit(self._pid, what, before)
