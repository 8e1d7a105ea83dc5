"""Queries that sum the ledger in SQLite, so that a report never holds its rows."""

import sqlite3
from collections.abc import Iterator

from translate.records.accounting import SHORTEST_CACHE_SECONDS, Record
from translate.records.batches import Batch, Bounds
from translate.records.savings import LONGEST_CACHE_SECONDS
from transport.storage.ledger import record_of

_MODEL = ("provider", "route", "vendor", "model", "served_model")
_ALIKE = (*_MODEL, "tier", "kind", "outcome", "error_code", "extra_usage", "usage_reported")
_THREAD = ("chat_id", "thread_id", "project")
_COUNTS = (
    *("input_tokens", "cached_tokens", "cache_write_tokens", "cache_write_1h_tokens"),
    *("output_tokens", "reasoning_tokens", "searches"),
)
_AGGREGATES = {
    **{name: f"CAST(total({name}) AS INTEGER)" for name in _COUNTS},  # Unlike `sum`, it cannot overflow.
    "dollars": "sum(dollars)",
    "credits": "sum(credits)",
    "started_at": "min(started_at)",
    "pause_seconds": "max(pause_seconds)",
}

# Each test that pricing makes of a request. A sum is priced like its parts only if they agree on all of these.
_CASES = (
    "dollars IS NULL",
    "credits IS NULL",
    "input_tokens > 0 OR output_tokens > 0",
    "searches > 0",
    "cached_tokens > input_tokens",
    "cached_tokens + cache_write_tokens > input_tokens",
    "cache_write_1h_tokens > min(cache_write_tokens, input_tokens - cached_tokens)",
    f"ifnull(pause_seconds > {SHORTEST_CACHE_SECONDS} AND pause_seconds <= {LONGEST_CACHE_SECONDS}, 0)",
)


def models(database: sqlite3.Connection, since: float) -> Iterator[Record]:
    """Yield a record that names each model in use, and says no more."""
    for row in database.execute(f"SELECT DISTINCT {', '.join(_MODEL)} FROM requests WHERE started_at >= ?", (since,)):
        yield Record(started_at=since, **dict(zip(_MODEL, row, strict=True)))


def batches(database: sqlite3.Connection, since: float, bounds: Bounds, *, by_thread: bool) -> Iterator[Batch]:
    """Yield the sums of one span after another. SQLite then sorts no more than a day's rows at once."""
    keys = (*_ALIKE, *(_THREAD if by_thread else ()))
    cases = (*_CASES, *(f"input_tokens > {size:d}" for size in sorted(bounds.sizes)))
    names = (*keys, *_AGGREGATES)
    # Most of the time goes into sorting, and SQLite sorts by one key much faster than by twenty that seldom differ.
    bits = " + ".join(f"(({case}) << {place})" for place, case in enumerate(cases))
    query = f"""
        SELECT count(*), max(input_tokens), max(started_at), {", ".join((*keys, *_AGGREGATES.values()))}
        FROM requests WHERE started_at >= ? AND started_at < ? GROUP BY json_array({", ".join(keys)}, {bits})"""
    next_request = "SELECT started_at FROM requests WHERE started_at >= ? ORDER BY started_at LIMIT 1"
    while first := database.execute(next_request, (since,)).fetchone():
        since = bounds.next_after(first[0])
        for requests, size, last_started_at, *values in database.execute(query, (first[0], since)):
            yield Batch(Record(**dict(zip(names, values, strict=True))), requests, size, last_started_at)


def misses(database: sqlite3.Connection, since: float) -> Iterator[Record]:
    query = "SELECT * FROM requests WHERE started_at >= ? AND cache_miss NOT NULL ORDER BY started_at"
    yield from map(record_of, database.execute(query, (since,)))
