"""Turns the table of genai-prices into plain numbers. It takes 30 MiB, so the server never imports this module."""

import functools
from collections.abc import Iterator
from datetime import UTC, datetime, time
from decimal import Decimal

from genai_prices.data_snapshot import get_snapshot
from genai_prices.types import ModelInfo, ModelPrice, StartDateConstraint, TieredPrices, TimeOfDateConstraint

from translate.profiles.prices import TABLE_VENDORS, TIER_CONTEXTS, Rate, Rates, Rule, table_name


@functools.cache
def table_rates(vendor: str, model: str) -> Rates | None:
    """Return a vendor's rates for a model, or None if the table has no price for its tokens."""
    if vendor not in TABLE_VENDORS:
        return None
    try:
        provider, entry = get_snapshot().find_provider_model(table_name(model), None, TABLE_VENDORS[vendor], None)
    except LookupError:
        return None
    standard = list(_rules(entry, None))
    if not standard:
        return None
    # A reseller that borrows the maker's entry does not sell the maker's tiers.
    has_tiers = entry.price_variants and any(entry is own for own in provider.models)
    tiered = [rule for tier in TIER_CONTEXTS if has_tiers for rule in _rules(entry, tier)]
    return Rates((*standard, *tiered))


def _rules(entry: ModelInfo, tier: str | None) -> Iterator[Rule]:
    """Ask the table for the price at each date and time of day at which it may change."""
    dates, seconds = _changes(entry)
    for since in dates:
        for second in seconds:
            prices = entry.get_prices(datetime.fromtimestamp(since + second, UTC), TIER_CONTEXTS.get(tier or ""))
            for size in _sizes(prices):
                if rate := _rate(prices, size + 1):
                    yield Rule(rate, tier, since, second, size)


def _changes(entry: ModelInfo) -> tuple[list[float], list[int]]:
    """Return the Unix times from which a price holds, and the seconds of the day at which one starts or ends."""
    dates, seconds = {0.0}, {0}
    conditional = entry.prices if isinstance(entry.prices, list) else []
    for constraint in [each.constraint for each in conditional] + [v.constraint for v in entry.price_variants or ()]:
        if isinstance(constraint, StartDateConstraint):
            dates.add(datetime.combine(constraint.start_date, time.min, UTC).timestamp())
        elif isinstance(constraint, TimeOfDateConstraint):
            seconds |= {_second_of_day(constraint.start_time), _second_of_day(constraint.end_time)}
    return sorted(dates), sorted(seconds)


def _second_of_day(moment: time) -> int:
    utc = datetime.combine(datetime.fromtimestamp(0, UTC), moment, moment.tzinfo or UTC).astimezone(UTC)
    return utc.hour * 3600 + utc.minute * 60 + utc.second


def _sizes(prices: ModelPrice) -> list[int]:
    tiered = [price for price in vars(prices).values() if isinstance(price, TieredPrices)]
    return sorted({-1, *(tier.start for price in tiered for tier in price.tiers)})


def _rate(prices: ModelPrice, input_tokens: int) -> Rate | None:
    known = {key: _at_size(price, input_tokens) for key, price in vars(prices).items() if price is not None}
    if "input_mtok" not in known or "output_mtok" not in known:
        return None
    write = known.get("cache_write_mtok", known["input_mtok"])
    return Rate(
        input=known["input_mtok"],
        output=known["output_mtok"],
        cache_read=known.get("cache_read_mtok", known["input_mtok"]),
        cache_write=write,
        cache_write_1h=known.get("cache_write_1h_mtok", write),
        search=known["web_searches_kcount"] / 1000 if "web_searches_kcount" in known else None,
    )


def _at_size(price: Decimal | TieredPrices, input_tokens: int) -> float:
    if isinstance(price, TieredPrices):
        return float(next((tier.price for tier in reversed(price.tiers) if input_tokens > tier.start), price.base))
    return float(price)
