"""Who may read the page. Any web page and any user of the machine can reach a loopback port."""

import hmac
from collections.abc import Mapping

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)

# Every answer has these, a refusal too.
HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_own_origin(headers: Mapping[str, str]) -> bool:
    """Return whether a request names a loopback host and comes from no other site.

    The port may be any, since a tunnel can bring the page to another one.
    """
    host = headers.get("host", "")
    name, _, port = host.partition(":")
    is_loopback = name in ("127.0.0.1", "localhost") and port.isdecimal()
    return is_loopback and headers.get("origin", f"http://{host}") == f"http://{host}"


def presents(headers: Mapping[str, str], secret: str) -> bool:
    return hmac.compare_digest(headers.get("authorization", "").encode(), f"Bearer {secret}".encode())
