"""`gateway serve`, `gateway stop` and `gateway token`."""

from pathlib import Path

from transport.host.home import Home, token_in
from transport.host.instance import server_status, stop_server
from transport.storage.settings import load_settings


def serve(*, on_demand: bool = False) -> None:
    """Run the server in the foreground.

    It listens at once, on 127.0.0.1, and finds the providers' models in the background.

    Parameters
    ----------
    on_demand
        End a minute after the last `gateway codex` has ended.
    """
    from server.web.run import run

    run(Home.locate(), on_demand=on_demand)


def stop() -> None:
    """Stop the running server, and with it any live CLI sessions."""
    home = Home.locate()
    if status := server_status(home, load_settings(home).config.port):
        stop_server(status)
    print("The server has stopped." if status else "The server is not running.")


def token(*, file: Path | None = None) -> None:
    """Print the bearer token that callers present. It is made on first use.

    Parameters
    ----------
    file
        The token's file, for a program that runs without the gateway's environment.
    """
    print(token_in(file or Home.locate().token_file))
