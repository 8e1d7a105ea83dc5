"""One request, validated and routed: what every route starts from."""

from msgspec import Struct

from translate.core import jsontext
from translate.core.config import Provider
from translate.core.conversation import Conversation
from translate.core.models import ModelInfo


class Target(Struct, frozen=True):
    """`model` is the name that the provider knows."""

    provider_id: str
    provider: Provider
    model: str
    info: ModelInfo

    @property
    def slug(self) -> str:
        return f"{self.provider_id}/{self.model}"


class Thread(Struct, frozen=True):
    """What Codex says about a request's place in a chat. Subagents have their own `id` but share `session_id`."""

    id: str | None = None
    session_id: str | None = None
    kind: str = "turn"
    source: str = "user"
    compaction_number: str | None = None
    turn_state: str | None = None

    @property
    def is_aside(self) -> bool:
        """Whether the request carries the thread's id without being part of its history."""
        return self.kind in ("compaction", "prewarm", "memory") or self.source in ("thread_title", "guardian_review")


class Turn(Struct, frozen=True):
    """`body` is the request as it came, for the routes that forward what they need not change."""

    conversation: Conversation
    target: Target
    thread: Thread = Thread()
    body: bytes | bytearray = b""


def header_safe(value: str | None, limit: int = 128) -> str | None:
    """These values travel on in headers, the ledger and the terminal. An odd one is known by its hash."""
    if not value:
        return None
    is_plain = len(value) <= limit and value.isascii() and value.isprintable() and " " not in value
    return value if is_plain else jsontext.digest(value)
