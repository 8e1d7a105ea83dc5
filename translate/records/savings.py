"""What would have made cache misses cheaper."""

import collections

from translate.core.config import AnthropicApi
from translate.records import amounts
from translate.records.accounting import SHORTEST_CACHE_SECONDS, Record
from translate.records.batches import Batch
from translate.records.spend import MILLION, PriceList, as_cache_hit, uncached_input
from translate.records.usage import Saving

LONGEST_CACHE_SECONDS = 3600
SMALLEST_SAVING_DOLLARS = 0.01

MISS_ADVICE = {
    "model": "Each model has its own cache. Switching costs least early in a chat.",
    "compaction": "Compaction rewrites the history, so this is the price of a long chat.",
    "tools": "Tools come first in the prompt. Add MCP servers and set the sandbox before a chat starts.",
    "system prompt": "The instructions at the start of the chat changed. Change them between chats.",
    "history": "An earlier part of the history was edited or rolled back.",
    "idle too long": "A provider may drop its cache after five idle minutes. After a break, a new chat costs less.",
    "effort": "This provider caches each reasoning effort apart. Set it early in a chat.",
    "new session": "The CLI's session had ended and was rebuilt. A longer parkMinutes keeps it open.",
    "unknown": "The prompt had not changed. The provider lost its cache, or sent the request to another host.",
}

_REASONS = {
    "1h": "Your pauses of 5 to 60 minutes cost more than its dearer writes would.",
    "5m": "You pause too seldom to make up for the dearer 1-hour writes.",
}


def kind_of_cause(cause: str) -> str:
    return "history" if cause.startswith("item ") else cause


class CacheLifetimes:
    """Works out what each provider's bill would have been with the other `cacheTtl`."""

    def __init__(self, prices: PriceList) -> None:
        self._prices = prices
        self._saved = collections.defaultdict[tuple[str, str], float](float)  # By provider and the other lifetime.

    def add_batch(self, batch: Batch) -> None:
        """Count the writes at the other lifetime's price, and the reads that only the longer one allowed."""
        record = batch.record
        if not (record.route == "anthropic-api" and record.provider):
            return
        rate = self._prices.rate(record, batch.size)
        if rate is None or rate.cache_write_1h <= rate.cache_write:
            return
        _, short_writes, long_writes = uncached_input(record)
        premium = (rate.cache_write_1h - rate.cache_write) / MILLION
        self._saved[record.provider, "1h"] -= short_writes * premium
        self._saved[record.provider, "5m"] += long_writes * premium
        if _needs_an_hour(record):
            self._saved[record.provider, "5m"] -= record.cached_tokens * (rate.cache_write - rate.cache_read) / MILLION

    def add_miss(self, record: Record, price: float) -> None:
        """Count a miss that the longer lifetime would have prevented. Its tokens would not have been written again."""
        is_preventable = record.cache_miss == "idle too long" and _needs_an_hour(record)
        if not (record.route == "anthropic-api" and record.provider and is_preventable):
            return
        rate = self._prices.rate(record)
        if rate and rate.cache_write_1h > rate.cache_write and not record.cache_write_1h_tokens:
            spared_writes = uncached_input(record)[1] - uncached_input(as_cache_hit(record))[1]
            premium = (rate.cache_write_1h - rate.cache_write) / MILLION
            self._saved[record.provider, "1h"] += price + spared_writes * premium

    def savings(self) -> list[Saving]:
        found = []
        for (name, lifetime), dollars in self._saved.items():
            provider = self._prices.providers.get(name)
            is_change = isinstance(provider, AnthropicApi) and provider.cache_ttl != lifetime
            if is_change and dollars >= SMALLEST_SAVING_DOLLARS:
                setting = f'cacheTtl = "{lifetime}"'
                advice = f"{setting} on {name} would have saved {amounts.dollars(dollars)}. {_REASONS[lifetime]}"
                found.append(Saving(name, setting, round(dollars, 6), advice))
        return sorted(found, key=lambda saving: -saving.dollars)


def _needs_an_hour(record: Record) -> bool:
    return SHORTEST_CACHE_SECONDS < (record.pause_seconds or 0) <= LONGEST_CACHE_SECONDS
