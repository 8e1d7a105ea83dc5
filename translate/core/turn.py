"""One request, validated and routed: what every route starts from."""

from typing import Literal

from msgspec import Struct

from translate.core import jsontext
from translate.core.config import Provider
from translate.core.conversation import Conversation
from translate.core.models import ModelInfo

Api = Literal["responses", "messages"]
"""The protocols in which a caller can send a request."""

Errand = Literal["approval review", "code review", "memories", "sub-agent", "side request"]
"""The purpose of a request that the caller makes by itself, with a model that the user may not have picked."""


class Target(Struct, frozen=True):
    """The provider and the model that a request goes to."""

    provider_id: str
    provider: Provider
    model: str  # The name that the provider knows.
    info: ModelInfo

    @property
    def slug(self) -> str:
        return f"{self.provider_id}/{self.model}"


class Thread(Struct, frozen=True):
    """A request's place in a chat, as the caller reports it."""

    id: str | None = None
    session_id: str | None = None  # Subagents have their own `id`, but share this one.
    kind: str = "turn"
    source: str = "user"
    compaction_number: str | None = None
    turn_state: str | None = None
    parent_id: str | None = None  # The thread for which a sub-agent or a review works.
    errand: Errand | None = None
    workspace: str | None = None  # The path of the repository that the caller works in.
    client: str = "Codex"  # What a message calls the program that runs the chat's errands.
    # How the model names start that the caller has built in. The chat's model serves one that its provider lacks.
    built_in_names: tuple[str, ...] = ()

    @property
    def chat_id(self) -> str | None:
        """The thread that the user sees, under which its sub-agents and reviews count."""
        root = None if self.session_id == self.id else self.session_id
        return root or self.parent_id or self.id

    @property
    def is_aside(self) -> bool:
        """Whether the request carries the thread's id without being part of its history."""
        return self.kind in ("compaction", "prewarm", "memory") or self.source in ("thread_title", "guardian_review")


class Turn(Struct, frozen=True):
    """One validated request, with its target and its thread."""

    conversation: Conversation
    target: Target
    thread: Thread = Thread()
    body: bytes | bytearray = b""  # The request as it came, if it is in the protocol that its route forwards.


def header_safe(value: str | None, limit: int = 128) -> str | None:
    """Return the value if it is short and plain, and otherwise its hash.

    These values travel on in headers, the ledger and the terminal.
    """
    if not value:
        return None
    is_plain = len(value) <= limit and value.isascii() and value.isprintable() and " " not in value
    return value if is_plain else jsontext.digest(value)
