"""Adds up a ledger as it streams past, and keeps only the sums and the cache misses."""

import collections
import re
from collections.abc import Iterable, Sequence
from datetime import datetime, tzinfo
from typing import Any, TypeVar

from translate.records.accounting import Record, model_of
from translate.records.batches import Batch
from translate.records.savings import MISS_ADVICE, CacheLifetimes, kind_of_cause
from translate.records.spend import Charge, PriceList
from translate.records.unpriced import why_unpriced
from translate.records.usage import Chat, Failed, Grouping, Miss, Report, Total, Waste

T = TypeVar("T")

NO_NAME = "(none)"
_DIGITS = 8  # Of an amount. One cached token of a cheap model costs less than a millionth of a dollar.

_timed_id = re.compile(r"(01[0-9a-f]{6})-([0-9a-f]{4})-7[0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}").fullmatch


def report(
    batches: Iterable[Batch],
    misses: Iterable[Record],
    prices: PriceList,
    groupings: Sequence[Grouping],
    zone: tzinfo | None,
) -> Report:
    """Add up all of a period's requests, and price those that missed the cache. No zone means the host's."""
    tally = _Tally(prices, groupings, zone)
    for batch in batches:
        tally.add_batch(batch)
    for record in misses:
        tally.add_miss(record)
    return tally.report()


class _Tally:
    """The running sums of one report."""

    def __init__(self, prices: PriceList, groupings: Sequence[Grouping], zone: tzinfo | None) -> None:
        self._prices = prices
        self._zone = zone
        self._total = Total(name="Total")
        self._rows: dict[Grouping, dict[str, Total]] = {by: {} for by in groupings}
        self._sub_agents: dict[tuple[str | None, str], Total] = {}
        self._failed: dict[tuple[str, str], Failed] = {}
        self._unpriced = collections.Counter[str]()
        self._unpriced_reasons: dict[str, str] = {}
        self._misses: list[Miss] = []
        self._wastes: dict[str, Waste] = {}
        self._lifetimes = CacheLifetimes(prices)
        self._values: dict[Any, Any] = {}

    def add_batch(self, batch: Batch) -> None:
        record = batch.record
        charge = self._prices.charge(record, batch.size)
        _add(self._total, batch, charge)
        for by in self._rows:
            for row in self._chat_rows(record) if by == "chat" else [self._row(by, record)]:
                _add(row, batch, charge)
        if charge.value is None:
            self._unpriced[_model(record)] += batch.requests
            self._unpriced_reasons[_model(record)] = why_unpriced(record, self._prices)
        if code := record.error_code:
            time = self._time(batch.last_started_at)
            first = Failed(code, record.provider, record.model, 0, time)
            failed = self._failed.setdefault((code, _model(record)), first)
            failed.requests, failed.last_time = failed.requests + batch.requests, max(failed.last_time, time)
        self._lifetimes.add_batch(batch)

    def add_miss(self, record: Record) -> None:
        charge, cause = self._prices.miss_charge(record), record.cache_miss or ""
        miss = Miss(
            time=self._time(record.started_at),
            thread=self._shared(record.thread_id),
            model=self._shared(_model(record)),
            cause=self._shared(cause),
            tokens=record.missed_tokens,
            chat=self._shared(record.chat_id or record.thread_id),
            project=self._shared(record.project),
            amount=charge.amount,
            price=None if charge.value is None else round(charge.value, _DIGITS),
        )
        self._misses.append(miss)
        kind = kind_of_cause(cause)
        waste = self._wastes.setdefault(kind, Waste(cause=kind, advice=MISS_ADVICE.get(kind, "")))
        waste.misses += 1
        waste.tokens += miss.tokens
        waste.unpriced_misses += charge.value is None
        _add_charge(waste, charge)
        self._lifetimes.add_miss(record, charge.value or 0)

    def report(self) -> Report:
        failures = collections.Counter[str]()
        for failed in self._failed.values():
            failures[failed.code] += failed.requests
        for waste in self._wastes.values():
            _round_amounts(waste)
        self._misses.sort(key=lambda miss: miss.tokens, reverse=True)
        return Report(
            rows={by: _in_order(rows.values(), by) for by, rows in self._rows.items()},
            total=_finished(self._total),
            failures=dict(failures.most_common()),
            failed=sorted(self._failed.values(), key=lambda failed: -failed.requests),
            cache_misses=self._misses,
            miss_causes=sorted(self._wastes.values(), key=_dearest_first),
            savings=self._lifetimes.savings(),
            unpriced_models=dict(self._unpriced.most_common()),
            unpriced_reasons=self._unpriced_reasons,
        )

    def _row(self, by: Grouping, record: Record) -> Total:
        if by == "day":
            name = self._time(record.started_at).date().isoformat()
        else:
            name = _model(record) if by == "model" else record.thread_id or NO_NAME
        return self._rows[by].setdefault(name, Total(name=name))

    def _chat_rows(self, record: Record) -> list[Total]:
        """Return the row of the record's chat and, if a sub-agent made the request, that of the sub-agent."""
        chat_id, thread = record.chat_id or record.thread_id, record.thread_id
        started_at = self._time(min(record.started_at, _minted_at(chat_id) or record.started_at))
        chat = self._rows["chat"].setdefault(chat_id or "", Chat(name=NO_NAME, id=chat_id, started_at=started_at))
        assert isinstance(chat, Chat)
        chat.started_at = min(chat.started_at, started_at)
        if thread == chat_id or not chat.project:
            chat.project = self._shared(record.project) or chat.project
        if thread is None or thread == chat_id or record.kind not in ("turn", "compaction"):
            return [chat]
        if (chat_id, thread) not in self._sub_agents:
            self._sub_agents[chat_id, thread] = Total(name=thread)
            chat.sub_agents.append(self._sub_agents[chat_id, thread])
        return [chat, self._sub_agents[chat_id, thread]]

    def _time(self, seconds: float) -> datetime:
        time = datetime.fromtimestamp(int(seconds), self._zone).astimezone(self._zone)
        return time.replace(tzinfo=self._shared(time.tzinfo))

    def _shared(self, value: T) -> T:
        """Return one copy of equal values. A long ledger's misses repeat the same few names and time zones."""
        shared: T = self._values.setdefault(value, value)
        return shared


def _add(total: Total, batch: Batch, charge: Charge) -> None:
    record = batch.record
    total.requests += batch.requests
    total.failures += batch.requests if record.outcome == "failed" else 0
    total.input_tokens += record.input_tokens
    total.cached_tokens += record.cached_tokens
    total.cache_write_tokens += record.cache_write_tokens
    total.output_tokens += record.output_tokens
    total.reasoning_tokens += record.reasoning_tokens
    total.unpriced_requests += batch.requests if charge.value is None else 0
    if charge.value or record.credits is not None:
        _add_charge(total, charge)


def _add_charge(sums: Total | Waste, charge: Charge) -> None:
    if charge.value is None:
        return
    if charge.amount == "billed":
        sums.billed_dollars += charge.value
    elif charge.amount == "list_price":
        sums.list_price_dollars += charge.value
    else:
        sums.credits = (sums.credits or 0) + charge.value


def _round_amounts(sums: Total | Waste) -> None:
    sums.billed_dollars = round(sums.billed_dollars, _DIGITS)
    sums.list_price_dollars = round(sums.list_price_dollars, _DIGITS)
    sums.credits = sums.credits and round(sums.credits, 6)


def _finished(total: Total) -> Total:
    """Fill in what can be told only once every request is counted."""
    _round_amounts(total)
    total.cache_hit_rate = round(total.cached_tokens / total.input_tokens, 4) if total.input_tokens else None
    if isinstance(total, Chat) and total.id:
        total.name = f"{total.project or 'Chat'}, {total.started_at:%b %d %H:%M}"
        total.sub_agents = _in_order(total.sub_agents, "thread")
    return total


def _dearest_first(waste: Waste) -> tuple[float, ...]:
    return -waste.billed_dollars, -(waste.credits or 0), -waste.list_price_dollars, -waste.tokens


def _in_order(rows: Iterable[Total], by: Grouping) -> list[Total]:
    return sorted(map(_finished, rows), key=lambda row: (0 if by == "day" else -row.tokens, row.name))


def _minted_at(thread_id: str | None) -> float | None:
    """Return when a thread began, which may be before the period. Codex's ids are UUIDs that start with the time."""
    match = _timed_id(thread_id or "")
    return int(match[1] + match[2], 16) / 1000 if match else None


def _model(record: Record) -> str:
    return model_of(record) if record.provider else NO_NAME
