"""What is recorded about a request, and why one missed the prompt cache. Counts and hashes, never content."""

import zlib
from typing import Literal

from msgspec import Struct, field
from msgspec.structs import asdict, astuple, replace

from translate.core import jsontext
from translate.core.conversation import Call, Item, Result, split_system_prompt
from translate.core.events import Usage
from translate.core.turn import Target, Turn, header_safe
from translate.profiles.local_servers import local_server_of
from translate.profiles.vendors import VENDORS_THAT_ALWAYS_CACHE, vendor_of

Outcome = Literal["completed", "failed", "cancelled"]

SHORTEST_CACHE_SECONDS = 300
SMALLEST_SURE_CACHE_TOKENS = 4096  # Some models cache no prompt that is shorter.
UNKNOWN_CAUSE = "unknown"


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
    credits: float | None = None  # Copilot's own unit, never dollars.
    session: str | None = None  # Why a CLI session was started for this request, if one was.
    cache_miss: str | None = None
    missed_tokens: int = 0
    dollars: float | None = None  # The cost, if the provider stated it.
    cache_write_1h_tokens: int = 0  # A part of `cache_write_tokens`.
    vendor: str | None = None  # See `vendor_of`. For a search service, its type.
    served_model: str | None = None  # The model that answered, if the upstream named another than `model`.
    usage_reported: bool = False  # If not, the counts of zero mean "unknown".
    cache_reported: bool = False  # If not, a `cached_tokens` of zero means "unknown".
    extra_usage: bool = False  # A plan served the request as paid extra usage, which is billed.
    searches: int = 0  # Web searches that are billed apart from the tokens.
    chat_id: str | None = None  # The thread that the user sees. Its sub-agents, reviews and searches share it.
    project: str | None = None  # The name of the working folder, without its path.
    pause_seconds: float | None = None  # From the start of the thread's previous completed request to this one's.


class Shape(Struct, frozen=True):
    """A request in hashes: enough to tell where the next one departs from it."""

    model: str
    compaction_number: str | None = field(name="window")  # "window" is the stored key.
    effort: str | None
    tools: int
    system: int
    items: list[int]
    is_title: bool = False  # The request asks for a chat's title.


class Previous(Struct, frozen=True):
    """A thread's last completed request."""

    shape: Shape
    started_at: float
    input_tokens: int
    has_used_cache: bool = False  # Some request of the thread to this model has read or written the cache.
    has_missed: bool = False  # Some request of the thread to this model has missed it for no known reason.
    chat_id: str | None = None
    project: str | None = None


def model_of(record: Record) -> str:
    """Return the qualified name of a request's model."""
    return f"{record.provider}/{record.model}"


def with_target(record: Record, target: Target) -> Record:
    route, vendor = target.provider.route, vendor_of(target)
    return replace(record, provider=target.provider_id, route=route, model=target.model, vendor=vendor)


def with_usage(record: Record, usage: Usage, target: Target | None) -> Record:
    """Return the record with what the upstream has reported."""
    record = replace(record, **asdict(usage), usage_reported=bool(usage.input_tokens or usage.output_tokens))
    record.served_model = None if usage.served_model == record.model else header_safe(usage.served_model)
    # Some local servers fill in a zero whatever they have reused.
    is_zero_true = usage.cache_reported and not (target and local_server_of(target))
    record.cache_reported = is_zero_true or usage.cached_tokens > 0
    return record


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
        items=[_checksum(_content_of(item)) for item in items],
        is_title=turn.thread.source == "thread_title",
    )


def remembered(previous: Previous | None, shape: Shape, record: Record) -> Previous:
    """Return what the thread's next request is compared with. The record has its cache miss noted already."""
    has_used_cache, has_missed = _uses_cache(record), record.cache_miss == UNKNOWN_CAUSE
    if previous and previous.shape.model == shape.model:
        has_used_cache, has_missed = has_used_cache or previous.has_used_cache, has_missed or previous.has_missed
    return Previous(
        shape, record.started_at, record.input_tokens, has_used_cache, has_missed, record.chat_id, record.project
    )


def explain_miss(previous: Previous, shape: Shape, record: Record) -> tuple[str | None, int]:
    """Return what changed, and how many tokens that had been sent before were paid for in full again."""
    missed = max(0, min(previous.input_tokens, record.input_tokens) - record.cached_tokens)
    reason = _change(previous.shape, shape, record.kind)
    if reason is None and missed > previous.input_tokens // 2:
        is_surprise = missed >= SMALLEST_SURE_CACHE_TOKENS and _should_have_hit(previous, record)
        reason = _circumstance(previous, shape, record) or (UNKNOWN_CAUSE if is_surprise else None)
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


def _should_have_hit(previous: Previous, record: Record) -> bool:
    """Return whether there is reason to think that the model has a cache, and that its server reports on it.

    A server that only ever counts zero may have no cache, so it is believed once in a thread.
    """
    if previous.has_used_cache or _uses_cache(record):
        return True
    return record.cache_reported and (record.vendor in VENDORS_THAT_ALWAYS_CACHE or not previous.has_missed)


def _uses_cache(record: Record) -> bool:
    return bool(record.cached_tokens or record.cache_write_tokens)


def _content_of(item: Item) -> tuple[object, ...]:
    """Return what is hashed of an item. Ledgers store these hashes, so a new field counts only where it is set."""
    if type(item) is Result:
        return (item.call_id, item.parts, "error") if item.is_error else (item.call_id, item.parts)
    if type(item) is Call:
        return item.call_id, item.name, item.input, item.namespace, item.custom
    return astuple(item)[:-1]  # The last field is the position.


def _checksum(value: object) -> int:
    return zlib.crc32(jsontext.encode(value))
