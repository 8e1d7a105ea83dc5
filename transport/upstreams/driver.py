"""What stands between the server and each kind of upstream."""

from typing import Protocol, TypeVar

from translate.callers.reply import Reply
from translate.core.config import Provider
from translate.core.models import Models
from translate.core.turn import Turn

P = TypeVar("P", bound=Provider, contravariant=True)


class Sink(Protocol):
    """The caller's end of one request. `headers` join the response head if it has not gone out yet."""

    reply: Reply
    headers: dict[str, str]
    session_reason: str | None

    async def flush(self) -> None:
        """Note that the upstream has spoken, and send what the reply holds. A slow caller makes this wait."""


class Driver(Protocol[P]):
    async def run(self, turn: Turn, provider: P, sink: Sink) -> None:
        """Make one inference, until the reply has ended or a Failure is raised. Cancelling stops the upstream."""

    async def discover(self, provider_id: str, provider: P, *, may_refresh: bool) -> Models | None:
        """List the models without inference. None means skipped, because a login would have to be refreshed."""
