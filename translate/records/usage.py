"""The report of what was spent and wasted, which the terminal and the page both show."""

import collections
import heapq
from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from msgspec import Struct

from translate.records.accounting import Record
from translate.records.spend import Amount

Grouping = Literal["day", "model", "chat", "thread"]


class Total(Struct, kw_only=True):
    """The sums over one group of requests."""

    name: str
    requests: int = 0
    failures: int = 0
    input_tokens: int = 0
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0
    reasoning_tokens: int = 0
    cache_hit_rate: float | None = None  # The share of the input that was read from a cache. None without input.
    credits: float | None = None
    billed_dollars: float = 0.0
    list_price_dollars: float = 0.0  # What the use of plans would have cost on an API. It is no charge.
    unpriced_requests: int = 0  # These are in none of the three amounts.

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


class Chat(Total, kw_only=True):
    """The sums over one chat, named by its project and the time at which it started."""

    id: str | None
    project: str | None = None
    started_at: datetime
    sub_agents: list[Total] = []  # Named by their threads. The chat's sums include them.


class Miss(Struct, frozen=True, kw_only=True):
    """A request that missed the prompt cache."""

    time: datetime
    thread: str | None
    model: str
    cause: str
    tokens: int  # These had been sent before in that thread, and were paid for in full again.
    chat: str | None
    project: str | None
    amount: Amount
    price: float | None  # How much less a hit would have cost, in that amount. None if the model is unpriced.


class Waste(Struct, kw_only=True):
    """The sums over the cache misses that have one kind of cause."""

    cause: str
    misses: int = 0
    tokens: int = 0
    credits: float | None = None
    billed_dollars: float = 0.0
    list_price_dollars: float = 0.0
    unpriced_misses: int = 0
    advice: str


class Saving(Struct, frozen=True):
    """A setting that would have lowered the bill."""

    provider: str
    setting: str
    dollars: float
    advice: str


class Failed(Struct):
    """The requests to one model that failed with one code."""

    code: str
    provider: str | None
    model: str | None
    requests: int
    last_time: datetime


class Report(Struct, frozen=True, kw_only=True):
    """What a period's requests add up to. Days run oldest first, and all else largest first."""

    rows: dict[Grouping, list[Total]]
    total: Total
    failures: dict[str, int]
    failed: list[Failed]
    cache_misses: list[Miss]
    miss_causes: list[Waste]
    savings: list[Saving]
    unpriced_models: dict[str, int]
    unpriced_reasons: dict[str, str] = {}  # For each of those models, why a request had no price.


def dearest(misses: Sequence[Miss], count: int) -> list[Miss]:
    """Return the misses that cost most. Amounts cannot be compared, so the billed come first and the unpriced last."""
    order = ("billed", "credits", "list_price")
    return heapq.nsmallest(
        count, misses, key=lambda miss: (not miss.price, order.index(miss.amount), -(miss.price or 0), -miss.tokens)
    )


def printed_form(report: Report, by: Grouping) -> dict[str, object]:
    """Return the format of `gateway usage --json`."""
    return {
        "version": 1,
        "by": by,
        "rows": report.rows[by],
        "total": report.total,
        "failures": report.failures,
        "cache_misses": report.cache_misses,
        "miss_causes": report.miss_causes,
        "savings": report.savings,
        "unpriced_models": report.unpriced_models,
        "unpriced_reasons": report.unpriced_reasons,
    }


def failure_counts(records: Sequence[Record]) -> dict[str, int]:
    return dict(collections.Counter(record.error_code for record in records if record.error_code).most_common())
