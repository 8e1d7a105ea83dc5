"""Looks at whether a server on this computer is there, without an HTTP client."""

import socket
from urllib.parse import urlsplit


def takes_connections(url: str) -> bool:
    try:
        address = urlsplit(url)
        port = address.port or (443 if address.scheme == "https" else 80)
        socket.create_connection((address.hostname, port), timeout=1).close()
    except (OSError, ValueError):
        return False
    return True
