"""The interfaces between the server and the driver of each route."""

from typing import Protocol, TypeVar

from translate.core.config import Provider
from translate.core.models import Models
from translate.pipeline import Translation

P = TypeVar("P", bound=Provider, contravariant=True)


class Sink(Protocol):
    """The caller's end of one request."""

    translation: Translation

    async def flush(self) -> None:
        """Restart the upstream's silence timer, and send what is ready for the caller.

        A slow caller makes this wait.
        """


class Driver(Protocol[P]):
    """Carries a request to one kind of upstream, and feeds the answer back to its translation."""

    async def run(self, provider: P, sink: Sink) -> None:
        """Make one inference, until the answer has ended or a Failure is raised. Cancelling stops the upstream."""

    async def discover(self, provider_id: str, provider: P, *, may_refresh: bool) -> Models | None:
        """List the models without inference. None means skipped, because a login would have to be refreshed."""
