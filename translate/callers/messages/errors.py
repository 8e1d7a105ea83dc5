"""Failures in Anthropic's shape, in the forms that make a caller do the right thing next."""

import re

from translate.core import jsontext
from translate.core.failures import Code, Failure
from translate.core.jsontext import Json
from translate.wire.http import HttpResponse, error_response

_TYPES = {
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    500: "api_error",
    502: "api_error",
    503: "overloaded_error",
    504: "timeout_error",
}
_FINAL = "invalid_request_error"

# Claude Code sends a request four times on 400 or 422, and twice on 404, whose message it hides. So its final
# failures are all 409, except for these, which it tries once or answers with a compaction.
_KEEP_THEIR_STATUS = (Code.UNAUTHORIZED, Code.FORBIDDEN, Code.CONTEXT_LENGTH_EXCEEDED, Code.REQUEST_TOO_LARGE)
_TRIED_ONCE = 409

# Claude refuses thinking whose prefix has changed, as after a compaction, or of which an interrupt has left a part. On
# a 400 with these words, Claude Code leaves its thinking out and goes on. On any other the chat would fail for ever.
_stale_thinking = re.compile(
    r"Invalid `(signature|data)` in `(redacted_)?thinking` block|thinking`? blocks? .*cannot be modified"
).search


def http_error(failure: Failure, *, for_claude_code: bool) -> HttpResponse:
    code = failure.code
    keeps_status = code in _KEEP_THEIR_STATUS or _stale_thinking(failure.message)
    status = _TRIED_ONCE if for_claude_code and code.final and not keeps_status else code.status
    return error_response(failure, status, jsontext.encode(_error(_TYPES.get(code.status, _FINAL), failure)))


def stream_error(failure: Failure) -> Json:
    """Return the event that ends a stream. Claude Code stops at the first of these types, and retries the second."""
    return _error(_FINAL if failure.code.final else "api_error", failure)


def _error(kind: str, failure: Failure) -> Json:
    # Claude Code compacts when it reads these words.
    opening = "prompt is too long: " if failure.code is Code.CONTEXT_LENGTH_EXCEEDED else ""
    return {"type": "error", "error": {"type": kind, "message": opening + failure.message}}
