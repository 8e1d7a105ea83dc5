"""What is recorded about a request, and why one missed the prompt cache. Counts and hashes, never content."""

import zlib
from typing import Literal

from msgspec import Struct, field
from msgspec.structs import astuple

from translate.core import jsontext
from translate.core.conversation import split_system_prompt
from translate.core.turn import Turn

Outcome = Literal["completed", "failed", "cancelled"]

SHORTEST_CACHE_SECONDS = 300


class Record(Struct, kw_only=True):
    """One request's row in the ledger."""

    started_at: float
    duration_ms: int = 0
    provider: str | None = None
    route: str | None = None
    model: str | None = None
    thread_id: str | None = None
    kind: str = "turn"
    outcome: Outcome = "cancelled"
    error_code: str | None = None
    upstream_code: str | None = None
    tier: str | None = None
    input_tokens: int = 0
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0
    reasoning_tokens: int = 0
    credits: float | None = None
    session: str | None = None  # Why a CLI session was started for this request, if one was.
    cache_miss: str | None = None
    missed_tokens: int = 0


class Shape(Struct, frozen=True):
    """A request in hashes: enough to tell where the next one departs from it."""

    model: str
    compaction_number: str | None = field(name="window")  # "window" is the stored key.
    effort: str | None
    tools: int
    system: int
    items: list[int]


class Previous(Struct, frozen=True):
    """A thread's last completed request."""

    shape: Shape
    started_at: float
    input_tokens: int


def shape_of(turn: Turn) -> Shape | None:
    """Return the hashes of a request, or None if it is no part of a thread's history.

    Memory requests, for example, borrow a thread's id for unrelated input.
    """
    if turn.thread.id is None or turn.thread.kind not in ("turn", "compaction"):
        return None
    conversation = turn.conversation
    system, items = split_system_prompt(conversation)
    return Shape(
        model=turn.target.slug,
        compaction_number=turn.thread.compaction_number,
        effort=conversation.options.effort,
        tools=_checksum([(tool.namespace, tool.declaration) for tool in conversation.tools.values()]),
        system=_checksum(system),
        items=[_checksum(astuple(item)[:-1]) for item in items],  # The last field is the position.
    )


def explain_miss(previous: Previous, shape: Shape, record: Record) -> tuple[str | None, int]:
    """Return what changed, and how many tokens that had been sent before were paid for in full again."""
    missed = max(0, min(previous.input_tokens, record.input_tokens) - record.cached_tokens)
    reason = _change(previous.shape, shape, record.kind)
    if reason is None and missed > previous.input_tokens // 2:
        reason = _circumstance(previous, shape, record)
    return reason, missed if reason else 0


def _change(before: Shape, now: Shape, kind: str) -> str | None:
    changes = {
        "model": before.model != now.model,
        "compaction": kind == "compaction" or before.compaction_number != now.compaction_number,
        "tools": before.tools != now.tools,
        "system prompt": before.system != now.system,
    }
    edited = (f"item {n + 1}" for n, item in enumerate(before.items) if now.items[n : n + 1] != [item])
    return next((name for name, changed in changes.items() if changed), None) or next(edited, None)


def _circumstance(previous: Previous, shape: Shape, record: Record) -> str | None:
    """Return a cause of a cache miss that lies outside the prompt, if there is one.

    These cost the cache only on some upstreams, so they are named only when it was in fact lost.
    """
    if record.started_at - previous.started_at > SHORTEST_CACHE_SECONDS:
        return "idle too long"
    if previous.shape.effort != shape.effort:
        return "effort"
    return "new session" if record.session not in (None, "standalone") else None


def _checksum(value: object) -> int:
    return zlib.crc32(jsontext.encode(value))
