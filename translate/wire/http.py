"""HTTP messages as values, for the stages that decide about them."""

from collections.abc import Mapping
from typing import NamedTuple


class HttpResponse(NamedTuple):
    """A whole response."""

    status: int
    headers: Mapping[str, str]
    body: bytes
