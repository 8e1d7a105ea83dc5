"""The running server, as the commands see it: asking it, starting it on demand, and stopping it."""

import contextlib
import os
import signal
import socket
import time
from collections.abc import Callable
from urllib.parse import urlencode

import msgspec

from translate.core import jsontext
from translate.core.config import Config, KeyedProvider
from translate.core.user_error import UserError
from translate.records.status import ProviderStatus, Status
from translate.settings import network, presets
from transport.host import presence
from transport.host.home import Home
from transport.host.installation import code_digest
from transport.host.installation import installed_version as installed_version
from transport.host.installation import own_command as own_command
from transport.host.leases import has_clients
from transport.host.presence import Presence
from transport.host.processes import is_running, spawn_server

PATIENCE_SECONDS = 30
POLL_SECONDS = 0.01
DISCOVERY_SECONDS = 120  # The server gives up on a provider sooner, and says why.
RECORD_SECONDS = 1  # How long a server that has just taken its port may need to write its record.


class TokenRefusedError(UserError):
    """The server is this home's, but the token's file has changed since it started."""


def environment_digest(config: Config) -> str:
    """Hash the keys, providers, proxies and certificates, to tell whether the server started with others."""
    keys = [provider.api_key_env for provider in config.providers.values() if isinstance(provider, KeyedProvider)]
    keys.append(config.search.api_key_env if config.search else None)
    names = [*filter(None, keys), *(presets.DETECTION_VARIABLES if config.detects else ())]
    values = {name: os.environ.get(name, "") for name in names} | network.variables(os.environ)
    return jsontext.digest(({name: os.fsencode(value) for name, value in values.items()}, sorted(config.providers)))


def fetch(home: Home, port: int, path: str, method: str = "GET", seconds: float = 10) -> bytes | None:
    """Call an endpoint of the running server, or return None if nothing listens.

    The token is sent only once the port is known to be held by a server of this home. Its replies come whole, so a
    bare socket will do. `http.client` would add a tenth to the work of a launch, by importing `email` and `ssl`.
    """
    try:
        with socket.create_connection(("127.0.0.1", port), timeout=seconds) as connection:
            _check_owner(home, port)
            headers = f"host: 127.0.0.1:{port}\r\nauthorization: Bearer {home.token()}\r\nconnection: close"
            connection.sendall(f"{method} {path} HTTP/1.1\r\n{headers}\r\n\r\n".encode())
            with connection.makefile("rb") as reply:
                head, _, body = reply.read().partition(b"\r\n\r\n")
        if not head:  # The server is ending.
            return None
        if head.startswith(b"HTTP/1.1 200 "):
            return body
        if head.startswith(b"HTTP/1.1 401 "):
            raise TokenRefusedError("The token has changed since the server started. Run `gateway restart`.")
    except ConnectionError:
        return None
    except OSError:
        if presence.on_port(home, port) is None:
            raise _port_taken(port) from None
    raise UserError(f"The server on port {port} does not answer as it should. Run `gateway restart`.")


def _check_owner(home: Home, port: int) -> None:
    """Raise UserError if another program holds the port, and ConnectionError if the port has become free."""
    deadline = time.monotonic() + RECORD_SECONDS
    while presence.on_port(home, port) is None:
        socket.create_connection(("127.0.0.1", port), timeout=10).close()
        if time.monotonic() > deadline and presence.recorded(home, port) is None:
            raise _port_taken(port)
        time.sleep(RECORD_SECONDS / 4)


def server_status(home: Home, port: int) -> Status | None:
    body = fetch(home, port, "/gateway/status")
    try:
        return None if body is None else msgspec.json.decode(body, type=Status)
    except jsontext.UNREADABLE:
        raise _port_taken(port) from None


def discover_by_server(home: Home, config: Config, provider_id: str) -> list[ProviderStatus] | None:
    """Have the running server ask a provider for its models again, and return every provider's state.

    Return None if there is no server that would ask just as this process would.
    """
    status = server_status(home, config.port)
    if status is None or (status.code, status.environment) != (code_digest(), environment_digest(config)):
        return None
    path = f"/gateway/discover?{urlencode({'provider': provider_id})}"
    body = fetch(home, config.port, path, "POST", DISCOVERY_SECONDS)
    return None if body is None else msgspec.json.decode(body, type=list[ProviderStatus])


def ensure_server(home: Home, config: Config, warn: Callable[[str], None] = lambda _: None) -> bool:
    """Start the server if need be, and return whether it was already running.

    An unused server that a command started is replaced if it is out of date. Any other stays, and `warn` is told.
    This raises UserError if another program holds the port.
    """
    port = config.port
    try:
        status = server_status(home, port)
    except TokenRefusedError:
        server = presence.on_port(home, port)
        if not (server and server.on_demand) or presence.is_asked_to_stay(home, port) or has_clients(home):
            raise
        stop_server(server)
        status = None
    if status is None:
        start_server(home, port)
        return False
    is_old, has_other_variables = status.code != code_digest(), status.environment != environment_digest(config)
    if not (is_old or (has_other_variables and status.on_demand)):
        return True
    # A server that was asked to stay may have keys that this process lacks, and must not lose them.
    is_replaceable = status.on_demand or (status.in_background and not has_other_variables)
    if not is_replaceable or status.requests or has_clients(home):
        cause = "another version of the gateway" if is_old else "other API keys, proxies or certificates"
        warn(f"The running server was started with {cause}. To replace it: gateway restart")
        return True
    stop_server(status)
    start_server(home, port)
    if status.in_background:
        presence.ask_to_stay(home, port)
    return False


def start_server(home: Home, port: int) -> Status:
    """Start an on-demand server, and wait until it answers.

    When several commands start one at once, one server gets the port and all the commands use it.
    """
    process = spawn_server(home)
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


def stop_server(server: Status | Presence) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.kill(server.pid, signal.SIGTERM)
        os.kill(server.pid, signal.SIGCONT)  # One that was suspended with Ctrl-Z could not act on the first signal.
    deadline = time.monotonic() + PATIENCE_SECONDS
    while is_running(server.pid):
        if time.monotonic() > deadline:
            raise UserError(f"The server (process {server.pid}) has not stopped.")
        time.sleep(POLL_SECONDS)


def _port_taken(port: int) -> UserError:
    return UserError(
        f"Port {port} belongs to another program, or to a gateway with another home. "
        "Stop that, or set another `port` in gateway.toml."
    )
