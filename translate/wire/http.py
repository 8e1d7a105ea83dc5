"""HTTP messages as values, for the stages that decide about them."""

from collections.abc import Mapping
from typing import NamedTuple

from translate.core.failures import Failure


class HttpResponse(NamedTuple):
    """A whole response."""

    status: int
    headers: Mapping[str, str]
    body: bytes


def error_response(failure: Failure, status: int, body: bytes) -> HttpResponse:
    """Return an error that says whether to try again. SDKs would repeat some final failures by their status alone."""
    headers = {"content-type": "application/json", "x-should-retry": "false" if failure.code.final else "true"}
    if failure.retry_after is not None:
        headers["retry-after"] = str(failure.retry_after)
    return HttpResponse(status, headers, body)
