"""What an HTTP route hands to the transport, and what it gets back."""

from collections.abc import Callable, Mapping

from msgspec import Struct

from translate.core.events import Reader
from translate.core.failures import Failure
from translate.core.toolbox import Toolbox
from translate.stages.classify.errors import UpstreamError, classify


def _no_headers(_: Mapping[str, str]) -> dict[str, str]:
    return {}


class Exchange(Struct, frozen=True):
    """One inference: the POST to make, and how to understand its answer."""

    url: str
    headers: dict[str, str]
    body: bytes
    reader: Reader
    toolbox: Toolbox | None
    prompted_json: bool = False  # The prompt asks for JSON, as the upstream has no option for it.
    classify: Callable[[UpstreamError], Failure] = classify
    relay: Callable[[Mapping[str, str]], dict[str, str]] = _no_headers  # Picks the headers for the caller.
    query: str = ""  # Already encoded. It is kept out of `url`, which is shown, as its values are secrets.

    def __repr__(self) -> str:
        return f"Exchange({self.url!r}, ...)"

    @property
    def url_with_query(self) -> str:
        return f"{self.url}?{self.query}" if self.query else self.url
