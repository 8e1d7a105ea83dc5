"""Who may call. Listening on loopback is not enough: a web page can reach that too, and so can other users."""

import hmac
import re
from collections.abc import Mapping

from translate.core.failures import Code, Failure

_LOOPBACK = r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?"
_is_local_host = re.compile(_LOOPBACK, re.IGNORECASE).fullmatch
_OPEN = (("GET", "/health"), ("HEAD", "/api/hello"))


def is_messages_path(path: str) -> bool:
    """Return whether a path belongs to the Messages API, whose callers have their own key header and error shape."""
    return f"{path}/".startswith("/v1/messages/")


def check_caller(method: str, path: str, headers: Mapping[str, str], token: str) -> None:
    """Raise unless the request has a local Host, no foreign Origin and, except for a sign of life, the token.

    The gateway serves no page, so the only origin that is not foreign is its own.
    """
    host = headers.get("host", "")
    if not _is_local_host(host) or headers.get("origin", f"http://{host}") != f"http://{host}":
        raise Failure(Code.FORBIDDEN, "The gateway refuses a foreign Host or Origin. Call it at 127.0.0.1.")
    if (method, path) in _OPEN:
        return
    scheme, _, presented = headers.get("authorization", "").partition(" ")
    offered = [presented] if scheme.lower() == "bearer" else []
    if is_messages_path(path) and "x-api-key" in headers:
        offered.append(headers["x-api-key"])
    if not any(hmac.compare_digest(text.strip().encode(), token.encode()) for text in offered):
        raise Failure(Code.UNAUTHORIZED, "The bearer token is missing or wrong. `gateway token` prints it.")
