"""`gateway token`."""

from pathlib import Path

from transport.host.home import Home, token_in


def token(*, file: Path | None = None) -> None:
    """Print the bearer token that callers present. It is made on first use.

    Parameters
    ----------
    file
        The token's file, for a program that runs without the gateway's environment.
    """
    print(token_in(file or Home.locate().token_file))
