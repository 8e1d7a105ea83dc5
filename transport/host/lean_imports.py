"""Imports the HTTP libraries without two things that they would load for nothing, at 50 ms each."""

import importlib
import os
import sys


def load_http_libraries() -> None:
    """Import httpx and aiohttp. This must come before any other import of them, or it saves nothing."""
    # httpx's own command line loads rich and pygments. None makes that import fail, which httpx allows for.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    importlib.import_module("httpx")
    # aiohttp reads every trusted certificate into a default context. Each of our connectors brings its own.
    users = os.environ.get("SSL_CERT_FILE")
    os.environ["SSL_CERT_FILE"] = os.devnull
    try:
        importlib.import_module("aiohttp")
    finally:
        if users is None:
            del os.environ["SSL_CERT_FILE"]
        else:
            os.environ["SSL_CERT_FILE"] = users
