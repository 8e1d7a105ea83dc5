"""Who may call. Listening on loopback is not enough: a web page can reach that too, and so can other users."""

import hmac
import re
from collections.abc import Mapping

from translate.core.failures import Code, Failure

_LOOPBACK = r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?"
_is_local_host = re.compile(_LOOPBACK, re.IGNORECASE).fullmatch


def check_caller(method: str, path: str, headers: Mapping[str, str], token: str) -> None:
    """Raise unless the request has a local Host, no foreign Origin and, except for /health, the bearer token.

    The gateway serves no page, so the only origin that is not foreign is its own.
    """
    host = headers.get("host", "")
    if not _is_local_host(host) or headers.get("origin", f"http://{host}") != f"http://{host}":
        raise Failure(Code.FORBIDDEN, "The gateway refuses a foreign Host or Origin. Call it at 127.0.0.1.")
    if (method, path) == ("GET", "/health"):
        return
    scheme, _, presented = headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not hmac.compare_digest(presented.strip().encode(), token.encode()):
        raise Failure(Code.UNAUTHORIZED, "The bearer token is missing or wrong. `gateway token` prints it.")
