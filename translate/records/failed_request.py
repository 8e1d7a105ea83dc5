"""What is told about a failed request: to its caller, in the log, and to `gateway explain --last`."""

import re
from collections.abc import Iterable, Mapping

from msgspec import Struct

from translate.core.failures import Failure
from translate.core.quoting import quoted

MAX_KEPT_BYTES = 4 * 1024 * 1024
MAX_QUOTED_CHARACTERS = 300
MASK = "[hidden]"

_REQUEST_ID_HEADERS = (
    "x-request-id",
    "request-id",
    "x-amzn-requestid",
    "apim-request-id",
    "mistral-correlation-id",
    "x-log-id",
    "x-generation-id",
    "cf-ray",
)
_is_request_id = re.compile(r"[\w.:=/+-]{1,128}", re.ASCII).fullmatch
# Providers also echo a key in part, and a proxy may echo a key of its own.
_LOOKS_LIKE_A_KEY = re.compile(r"\b(?:(?:sk|gsk|csk|xai|hf|nvapi|fw)[-_]|AIza|(?i:bearer) (?=\S{16}))[\w*.~+/=-]{8,}")
_SHORTEST_INSIDE_A_WORD = 8


class FailedRequest(Struct, frozen=True, kw_only=True):
    """A failed request, with what was sent for it. It contains the prompt, so it is never written to a file."""

    time: float
    model: str | None  # None if the request was not routed.
    code: str
    message: str
    status: int | None = None  # Of the upstream's response, if there was one.
    request_id: str | None = None
    destination: str | None = None  # None if nothing was sent.
    sent: str = ""

    def log_line(self) -> str:
        """Return a line with no text of the caller's or the provider's in it, apart from the two names."""
        status = f", HTTP {self.status}" if self.status else ""
        request_id = f", request id {self.request_id}" if self.request_id else ""
        model = f" for {quoted(self.model)}" if self.model else ""
        return f"A request{model} failed: {self.code}{status}{request_id}"


def request_id_in(headers: Mapping[str, str], secrets: Iterable[str]) -> str | None:
    """Return the id under which the provider's support can find a request."""
    ids = (value for name in _REQUEST_ID_HEADERS if _is_request_id(value := headers.get(name, "")))
    return next((masked(value, secrets) for value in ids), None)


def kept_text(body: bytes, secrets: Iterable[str]) -> str:
    """Return what was sent, without its middle if it is too large to keep."""
    if (excess := len(body) - MAX_KEPT_BYTES) > 0:
        half = MAX_KEPT_BYTES // 2
        body = b"%b\n[%d bytes are left out]\n%b" % (body[:half], excess, body[-half:])
    return masked(body.decode(errors="replace"), (one for one in secrets if len(one) >= _SHORTEST_INSIDE_A_WORD))


def with_provider_words(failure: Failure, secrets: Iterable[str]) -> Failure:
    """Return the failure with the provider's own words at its end, as one short line without credentials."""
    words = _LOOKS_LIKE_A_KEY.sub(MASK, masked(_one_line(failure.provider_words), map(_one_line, secrets)))
    if not words:
        return failure
    if len(words) > MAX_QUOTED_CHARACTERS:
        words = words[: MAX_QUOTED_CHARACTERS - 3] + "..."
    message = f"{failure.message} The provider said: {words}"
    return Failure(failure.code, message, retry_after=failure.retry_after, upstream_code=failure.upstream_code)


def masked(text: str, secrets: Iterable[str]) -> str:
    """Hide each secret. A short one, such as a header's `1`, is hidden only where it stands alone."""
    for secret in filter(None, secrets):
        if len(secret) >= _SHORTEST_INSIDE_A_WORD:
            text = text.replace(secret, MASK)
        else:
            text = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", MASK, text)
    return text


def _one_line(text: str) -> str:
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())
