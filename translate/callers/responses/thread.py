"""What Codex says about a request's place in a chat, in its headers and metadata."""

from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec import Struct

from translate.core import jsontext
from translate.core.turn import Errand, Thread, header_safe

TURN_METADATA = "x-codex-turn-metadata"


# Codex's request kinds, thread sources and sub-agent headers. If a request has several, the first here counts.
_ERRANDS: dict[str, Errand] = {
    "memory": "memories",
    "memory_consolidation": "memories",
    "guardian": "approval review",
    "guardian_review": "approval review",
    "review": "code review",
    "subagent": "sub-agent",
}


class _TurnMetadata(Struct):
    thread_id: str | None = None
    request_kind: str | None = None
    thread_source: str | None = None
    window_number: int | None = None
    parent_thread_id: str | None = None
    workspaces: Any = None  # An object whose keys are paths. Another shape must not cost the other fields.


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
    counted = headers.get("x-codex-window-id", "").rpartition(":")[2]
    sub_agent = headers.get("x-openai-subagent")
    source = header_safe(metadata.thread_source, 32) or ("guardian_review" if sub_agent == "guardian" else "user")
    return Thread(
        id=header_safe(headers.get("thread-id") or metadata.thread_id or headers.get("x-session-id")),
        session_id=header_safe(headers.get("session-id")),
        kind=header_safe(metadata.request_kind, 32) or "turn",
        source=source,
        compaction_number=header_safe(counted) if metadata.window_number is None else str(metadata.window_number),
        turn_state=headers.get("x-codex-turn-state"),
        parent_id=header_safe(headers.get("x-codex-parent-thread-id") or metadata.parent_thread_id),
        errand=_errand(metadata.request_kind, source, sub_agent),
        workspace=next(iter(metadata.workspaces), None) if isinstance(metadata.workspaces, dict) else None,
    )


def _errand(kind: str | None, source: str, sub_agent: str | None) -> Errand | None:
    """Return why Codex makes a request by itself, if it does. An unknown kind of sub-agent still counts as one."""
    known = (errand for sign, errand in _ERRANDS.items() if sign in (kind, source, sub_agent))
    return next(known, "sub-agent" if sub_agent else None)
