"""`gateway serve`, `start`, `stop` and `restart`."""

import gc
import sys

from translate.core.user_error import UserError
from transport.host import instance, leases, presence
from transport.host.home import Home
from transport.host.lean_imports import load_http_libraries
from transport.storage.settings import load_settings


def serve(*, on_demand: bool = False) -> None:
    """Run the server in the foreground.

    It listens at once, on 127.0.0.1, and finds the providers' models in the background.

    Parameters
    ----------
    on_demand
        End a minute after the last `gateway codex` has ended.
    """
    gc.disable()  # Importing makes many objects and no garbage, and a launch may be waiting.
    load_http_libraries()
    from server.web.run import run

    gc.freeze()
    gc.enable()
    run(Home.locate(), on_demand=on_demand)


def start() -> None:
    """Start the server in the background, where it stays until `gateway stop`. An installed service is used."""
    from transport.commands import service

    home = Home.locate()
    config = load_settings(home).config
    if service.runs_from(home) and instance.server_status(home, config.port) is None:
        _restart_service(home, config.port)
        return
    was_running = instance.ensure_server(home, config, _warn)
    status = instance.server_status(home, config.port) or instance.start_server(home, config.port)
    if status.on_demand:
        if not status.code:
            raise UserError("The running server is too old to be kept. Run `gateway restart`, then this again.")
        presence.ask_to_stay(home, config.port)
    print(f"The server is {'already ' * was_running}running on port {config.port}, and stays until `gateway stop`.")


def stop() -> None:
    """Stop the running server, and with it any live CLI sessions."""
    home = Home.locate()
    servers = presence.running(home)
    for server in servers:
        instance.stop_server(server)
    print("The server has stopped." if servers else "The server is not running.")
    if servers and leases.has_clients(home):
        _warn("An open client was using it. To bring it back: gateway start")


def restart() -> None:
    """Stop the server and start it again, with the installed version and this shell's variables.

    An installed service is restarted with its own variables. Requests in progress are cut off.
    """
    from transport.commands import service

    home = Home.locate()
    # A server that works is not stopped for one that could not start.
    port = load_settings(home).config.port
    home.token()
    servers = presence.running(home)
    if all(server.port != port for server in servers):
        instance.server_status(home, port)  # This raises if another program holds the port.
    stays = not servers or any(not one.on_demand or presence.is_asked_to_stay(home, one.port) for one in servers)
    for server in servers:
        instance.stop_server(server)
    if service.runs_from(home):
        _restart_service(home, port)
        return
    instance.start_server(home, port)
    if stays:
        presence.ask_to_stay(home, port)
    print(f"The server is running on port {port}, {'and stays until `gateway stop`' if stays else 'on demand'}.")


def _restart_service(home: Home, port: int) -> None:
    from transport.commands import service

    service.restart()
    if instance.wait_for_server(home, port) is None:
        raise UserError("The service was started, but its server does not answer. Run `gateway serve` to see why.")
    print(f"The service is running on port {port}.")


def _warn(text: str) -> None:
    print(f"gateway: {text}", file=sys.stderr)
