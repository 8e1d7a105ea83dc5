"""One request, validated and routed: what every route starts from."""

from collections.abc import Mapping

import msgspec
from msgspec import Struct

from translate.core import jsontext
from translate.core.config import Provider
from translate.core.conversation import Conversation
from translate.core.models import ModelInfo

TURN_METADATA = "x-codex-turn-metadata"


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
    window: str | None = None
    turn_state: str | None = None


class Turn(Struct, frozen=True):
    """`body` is the request as it came, for the routes that forward what they need not change."""

    conversation: Conversation
    target: Target
    thread: Thread = Thread()
    body: bytes | bytearray = b""


class _TurnMetadata(Struct):
    thread_id: str | None = None
    request_kind: str | None = None
    thread_source: str | None = None
    window_number: int | None = None


_metadata = msgspec.json.Decoder(_TurnMetadata)


def read_thread(headers: Mapping[str, str], body_metadata: object) -> Thread:
    """The copy of the metadata in the body outranks the header."""
    text = body_metadata if isinstance(body_metadata, str) else headers.get(TURN_METADATA, "{}")
    try:
        metadata = _metadata.decode(text)
    except jsontext.UNREADABLE:
        metadata = _TurnMetadata()
    window = headers.get("x-codex-window-id", "").rpartition(":")[2]
    is_review = headers.get("x-openai-subagent") == "guardian"
    return Thread(
        id=_header_safe(headers.get("thread-id") or metadata.thread_id),
        session_id=_header_safe(headers.get("session-id")),
        kind=_header_safe(metadata.request_kind, 32) or "turn",
        source=_header_safe(metadata.thread_source, 32) or ("guardian_review" if is_review else "user"),
        window=_header_safe(window) if metadata.window_number is None else str(metadata.window_number),
        turn_state=headers.get("x-codex-turn-state"),
    )


def _header_safe(value: str | None, limit: int = 128) -> str | None:
    """These values travel on in headers, the ledger and the terminal. An odd one is known by its hash."""
    if not value:
        return None
    is_plain = len(value) <= limit and value.isascii() and value.isprintable() and " " not in value
    return value if is_plain else jsontext.digest(value)
