"""What the ledger's rows add up to."""

import collections
from collections.abc import Sequence
from datetime import datetime, tzinfo
from typing import Literal

from msgspec import Struct

from translate.records.accounting import Record

Grouping = Literal["day", "model", "thread"]

# By the first word of the cause.
_MISS_ADVICE = {
    "model": "Each model has its own cache. Switching costs least early in a chat.",
    "compaction": "Compaction rewrites the history, so this is the price of a long chat.",
    "tools": "Tools come first in the prompt. Add MCP servers and set the sandbox before a chat starts.",
    "system": "The instructions at the start of the chat changed. Change them between chats.",
    "item": "An earlier part of the history was edited or rolled back.",
    "idle": "A provider may drop its cache after five idle minutes. After a break, a new chat costs less.",
    "effort": "This provider caches each reasoning effort apart. Set it early in a chat.",
    "new": "The CLI's session had ended and was rebuilt. A longer parkMinutes keeps it open.",
}


class Total(Struct, frozen=True, kw_only=True):
    """The sums over one group of requests."""

    name: str
    requests: int
    failures: int
    input_tokens: int
    cached_tokens: int
    cache_write_tokens: int
    output_tokens: int
    reasoning_tokens: int
    cache_hit_rate: float | None  # The share of the input that was read from a cache. None if no input was reported.
    credits: float | None

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


class Miss(Struct, frozen=True):
    """A request that missed the prompt cache."""

    time: datetime
    thread: str | None
    model: str
    cause: str
    tokens: int  # These had been sent before in that thread, and were paid for in full again.


class Report(Struct, frozen=True, kw_only=True):
    """The format of `gateway usage --json`. Days run oldest first, and all else largest first."""

    version: Literal[1] = 1
    by: Grouping
    rows: list[Total]
    total: Total
    failures: dict[str, int]
    cache_misses: list[Miss]


def report(records: Sequence[Record], by: Grouping, zone: tzinfo | None) -> Report:
    """Add up ledger rows by day, model or thread. A `zone` of None means the host's time zone."""
    groups = collections.defaultdict(list)
    for record in records:
        groups[_group_of(record, by, zone)].append(record)
    rows = [_total(name, group) for name, group in groups.items()]
    misses = [
        Miss(_time(record, zone), record.thread_id, _model(record), record.cache_miss, record.missed_tokens)
        for record in records
        if record.cache_miss
    ]
    return Report(
        by=by,
        rows=sorted(rows, key=lambda row: (0 if by == "day" else -row.tokens, row.name)),
        total=_total("Total", records),
        failures=failure_counts(records),
        cache_misses=sorted(misses, key=lambda miss: -miss.tokens),
    )


def failure_counts(records: Sequence[Record]) -> dict[str, int]:
    return dict(collections.Counter(record.error_code for record in records if record.error_code).most_common())


def miss_advice(misses: Sequence[Miss]) -> str:
    """Return advice on the cause of cache misses that cost the most tokens."""
    cost = collections.Counter[str]()
    for miss in misses:
        cost[miss.cause.split()[0]] += miss.tokens
    return _MISS_ADVICE.get(cost.most_common(1)[0][0], "")


def _group_of(record: Record, by: Grouping, zone: tzinfo | None) -> str:
    match by:
        case "day":
            return _time(record, zone).date().isoformat()
        case "model":
            return _model(record)
        case "thread":
            return record.thread_id or "(none)"


def _total(name: str, records: Sequence[Record]) -> Total:
    sent, cached = sum(record.input_tokens for record in records), sum(record.cached_tokens for record in records)
    credits = [record.credits for record in records if record.credits is not None]
    return Total(
        name=name,
        requests=len(records),
        failures=sum(record.outcome == "failed" for record in records),
        input_tokens=sent,
        cached_tokens=cached,
        cache_write_tokens=sum(record.cache_write_tokens for record in records),
        output_tokens=sum(record.output_tokens for record in records),
        reasoning_tokens=sum(record.reasoning_tokens for record in records),
        cache_hit_rate=round(cached / sent, 4) if sent else None,
        credits=round(sum(credits), 6) if credits else None,
    )


def _model(record: Record) -> str:
    return f"{record.provider}/{record.model}" if record.provider else "(none)"


def _time(record: Record, zone: tzinfo | None) -> datetime:
    return datetime.fromtimestamp(int(record.started_at), zone).astimezone(zone)
