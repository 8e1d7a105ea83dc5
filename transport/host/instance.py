"""The running server, as the commands see it: asking it, starting it on demand, and stopping it."""

import contextlib
import http.client
import importlib.metadata
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import msgspec

from translate.core import jsontext
from translate.core.config import Config, KeyedProvider
from translate.core.failures import UserError
from translate.records.status import Status
from translate.settings import presets
from transport.host import files
from transport.host.home import Home

PATIENCE_SECONDS = 30
POLL_SECONDS = 0.01


def installed_version() -> str:
    try:
        return importlib.metadata.version("responses-gateway")
    except importlib.metadata.PackageNotFoundError:
        return "source"


def own_command() -> list[str]:
    """Return a command that runs this gateway from anywhere, even in a project with its own `server` module."""
    return [sys.executable, "-E", "-P", str(Path(__file__).absolute().parents[2] / "server" / "__main__.py")]


def environment_digest(config: Config) -> str:
    """Hash the version, keys and providers, so that a command can tell whether the server started with others."""
    keys = [provider.api_key_env for provider in config.providers.values() if isinstance(provider, KeyedProvider)]
    keys.append(config.search.api_key_env if config.search else None)
    names = [*filter(None, keys), *(presets.DETECTION_VARIABLES if config.detects else ())]
    values = {name: os.fsencode(os.environ.get(name, "")) for name in names}
    return jsontext.digest((installed_version(), values, sorted(config.providers)))


def fetch(home: Home, port: int, path: str) -> bytes | None:
    """GET an endpoint of the running server, or return None if nothing listens.

    This uses `http.client`, which ignores proxies and is quick to import.
    """
    try:
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=10)) as connection:
            connection.request("GET", path, headers={"authorization": f"Bearer {home.token()}"})
            response = connection.getresponse()
            if response.status == 200:
                return response.read()
    except ConnectionError:
        return None
    except (OSError, http.client.HTTPException):
        pass
    raise _port_taken(port)


def server_status(home: Home, port: int) -> Status | None:
    body = fetch(home, port, "/gateway/status")
    try:
        return None if body is None else msgspec.json.decode(body, type=Status)
    except jsontext.UNREADABLE:
        raise _port_taken(port) from None


def ensure_server(home: Home, config: Config, warn: Callable[[str], None] = lambda _: None) -> bool:
    """Start the server if need be, and return whether it was already running.

    An unused on-demand server is replaced if it is out of date. One that is in use stays, and `warn` is told.
    This raises UserError if another program holds the port.
    """
    status = server_status(home, config.port)
    if status and status.on_demand and status.environment != environment_digest(config):
        if status.requests or has_clients(home):
            warn("The running server was started with other API keys, and keeps using those.")
        else:
            stop_server(status)
            status = None
    if status is None:
        start_server(home, config.port)
    return status is not None


def start_server(home: Home, port: int) -> Status:
    """Start an on-demand server, and wait until it answers.

    When several commands start one at once, one server gets the port and all the commands use it.
    """
    process = subprocess.Popen(
        [*own_command(), "serve", "--on-demand"],
        env=os.environ | home.environment(),
        cwd="/",
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    if status := wait_for_server(home, port, lambda: process.poll() is not None):
        return status
    raise UserError("The server did not start. Run `gateway serve` to see why.")


def wait_for_server(home: Home, port: int, has_exited: Callable[[], bool] = lambda: False) -> Status | None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        is_last_try = has_exited() or time.monotonic() > deadline
        if (status := server_status(home, port)) or is_last_try:
            return status
        time.sleep(POLL_SECONDS)


def stop_server(status: Status) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.kill(status.pid, signal.SIGTERM)
    deadline = time.monotonic() + PATIENCE_SECONDS
    while is_running(status.pid):
        if time.monotonic() > deadline:
            raise UserError(f"The server (process {status.pid}) has not stopped.")
        time.sleep(POLL_SECONDS)


def register_client(home: Home) -> None:
    """Keep an on-demand server running for as long as this process does, also after it has become Codex."""
    (files.make_private_folder(home.clients) / str(os.getpid())).touch()


def has_clients(home: Home) -> bool:
    """Return whether any other registered process still runs, and forget those that have ended."""
    others = [
        lease for lease in home.clients.glob("[0-9]*") if lease.name.isdecimal() and int(lease.name) != os.getpid()
    ]
    ended = [lease for lease in others if not is_running(int(lease.name))]
    for lease in ended:
        lease.unlink(missing_ok=True)
    return len(ended) < len(others)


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


def _port_taken(port: int) -> UserError:
    return UserError(
        f"Port {port} belongs to another program, or to a gateway with another token. "
        "Stop that, or set another `port` in gateway.toml."
    )
