"""Which servers run from this home, known without the settings, the token or a request.

A server holds a lock on its record for as long as it has its port. The system releases the lock however the process
ends, so a record that is left behind never leads to a signal, or to the token, for another program.
"""

import contextlib
import fcntl
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import msgspec

from translate.core import jsontext
from transport.host import files
from transport.host.home import Home


class Presence(msgspec.Struct, frozen=True):
    """The record of one running server. Later formats may add fields, but must keep these."""

    pid: int
    port: int
    on_demand: bool
    version: int = 1  # The version of this format. It is 0 for a server that keeps no record.


@contextlib.contextmanager
def announced(home: Home, port: int, *, on_demand: bool) -> Iterator[None]:
    """Record this process as the server on a port that it already holds."""
    descriptor, draft = tempfile.mkstemp(dir=files.make_private_folder(home.servers), prefix=".")
    with open(descriptor, "wb", buffering=0) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.write(jsontext.encode(Presence(os.getpid(), port, on_demand)))
        _stay_file(home, port).unlink(missing_ok=True)
        os.replace(draft, _record_file(home, port))
        try:
            yield
        finally:
            for path in (_record_file(home, port), _stay_file(home, port)):
                with contextlib.suppress(OSError):
                    path.unlink()


def recorded(home: Home, port: int) -> Presence | None:
    return _read_if_held(_record_file(home, port))


def on_port(home: Home, port: int) -> Presence | None:
    return recorded(home, port) or next((server for server in running(home) if server.port == port), None)


def running(home: Home) -> list[Presence]:
    """Return every server of this home. There can be several after a change of port."""
    unrecorded = _among_processes(home)
    with_record = filter(None, map(_read_if_held, home.servers.glob("*.json")))
    return list({server.pid: server for server in (*unrecorded, *with_record)}.values())


def ask_to_stay(home: Home, port: int) -> None:
    """Keep an on-demand server running until it is stopped."""
    _stay_file(home, port).touch(mode=0o600)


def is_asked_to_stay(home: Home, port: int) -> bool:
    return os.path.exists(_stay_file(home, port))


def _record_file(home: Home, port: int) -> Path:
    return home.servers / f"{port}.json"


def _stay_file(home: Home, port: int) -> Path:
    return home.servers / f"{port}.stay"


def _read_if_held(path: Path) -> Presence | None:
    with contextlib.suppress(OSError, *jsontext.UNREADABLE), path.open("rb") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return msgspec.json.decode(file.read(), type=Presence)
    return None


def _among_processes(home: Home) -> list[Presence]:
    """Find the servers that need no record: the user's `serve` processes that listen and write to this home's log.

    Version 0.1.0 keeps no record, and a record can be deleted.
    """
    import psutil  # It is slow to import, and a launch that finds a record does without it.

    log_file, found = os.path.realpath(home.log_file), []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            if process.uids().real != os.getuid() or "serve" not in (words := process.cmdline()):
                continue
            if any(file.path == log_file for file in process.open_files()):
                ports = [one.laddr.port for one in process.net_connections("tcp4") if one.status == psutil.CONN_LISTEN]
                found += [Presence(process.pid, port, "--on-demand" in words, version=0) for port in ports]
    return found
