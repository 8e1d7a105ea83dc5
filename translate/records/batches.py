"""Sums of requests that can be priced as one, and the bounds that such a sum must not cross."""

from collections.abc import Iterable
from datetime import datetime, timedelta, tzinfo

from msgspec import Struct

from translate.profiles.prices import DAY_SECONDS
from translate.records.accounting import Record
from translate.records.spend import PriceList


class Batch(Struct, frozen=True):
    """Requests of one day that are alike in all that decides their price."""

    record: Record  # It has the sums of their counts and costs, and the start of the first.
    requests: int
    size: int  # The input of the longest, which tells the long-context tier of them all.
    last_started_at: float


class Bounds(Struct, frozen=True):
    """Where a day ends or some price changes."""

    zone: tzinfo | None  # None means the host's time zone.
    dates: frozenset[float]
    seconds_of_day: frozenset[int]
    sizes: frozenset[int]

    def next_after(self, time: float) -> float:
        """Return the end of the span that a request at this time may be summed in."""
        day = datetime.fromtimestamp(int(time), self.zone).replace(hour=0, minute=0, second=0, fold=0)
        midnights = [(day + timedelta(days)).timestamp() for days in (1, 2)]  # A clock may be set back over the first.
        utc_midnight = time - time % DAY_SECONDS
        daily = [utc_midnight + days * DAY_SECONDS + second for days in (0, 1) for second in self.seconds_of_day]
        return min(bound for bound in (*midnights, *daily, *self.dates) if bound > time)


def bounds_of(models: Iterable[Record], prices: PriceList, zone: tzinfo | None) -> Bounds:
    """Return the bounds for a ledger, given one record for each model in it."""
    rules = [rule for rates in map(prices.table_rates, models) if rates for rule in rates.rules]
    seconds = frozenset(rule.from_second for rule in rules)
    return Bounds(
        zone=zone,
        dates=frozenset(rule.since for rule in rules),
        seconds_of_day=seconds if any(seconds) else frozenset(),
        sizes=frozenset(rule.above_tokens for rule in rules if rule.above_tokens >= 0),
    )
