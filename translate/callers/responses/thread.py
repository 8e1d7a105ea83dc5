"""What Codex says about a request's place in a chat, in its headers and metadata."""

from collections.abc import Mapping

import msgspec
from msgspec import Struct

from translate.core import jsontext
from translate.core.turn import Thread, header_safe

TURN_METADATA = "x-codex-turn-metadata"


class _TurnMetadata(Struct):
    thread_id: str | None = None
    request_kind: str | None = None
    thread_source: str | None = None
    window_number: int | None = None


_metadata = msgspec.json.Decoder(_TurnMetadata)


def read_thread(headers: Mapping[str, str], body_metadata: object) -> Thread:
    """Read a request's thread from its headers and metadata.

    The copy of the metadata in the body outranks the header.
    """
    text = body_metadata if isinstance(body_metadata, str) else headers.get(TURN_METADATA, "{}")
    try:
        metadata = _metadata.decode(text)
    except jsontext.UNREADABLE:
        metadata = _TurnMetadata()
    compaction_number = headers.get("x-codex-window-id", "").rpartition(":")[2]
    is_review = headers.get("x-openai-subagent") == "guardian"
    return Thread(
        id=header_safe(headers.get("thread-id") or metadata.thread_id),
        session_id=header_safe(headers.get("session-id")),
        kind=header_safe(metadata.request_kind, 32) or "turn",
        source=header_safe(metadata.thread_source, 32) or ("guardian_review" if is_review else "user"),
        compaction_number=header_safe(compaction_number)
        if metadata.window_number is None
        else str(metadata.window_number),
        turn_state=headers.get("x-codex-turn-state"),
    )
