"""Loads the report of what was spent, from the ledger, the settings and the price table."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta, tzinfo
from pathlib import Path

from translate.records import tally
from translate.records.batches import bounds_of
from translate.records.spend import PriceList
from translate.records.usage import Grouping, Report
from transport.commands.price_table import table_rates
from transport.host.home import Home
from transport.storage import ledger_sums
from transport.storage.ledger import reading
from transport.storage.settings import load_settings


def load_report(home: Home, days: int, groupings: Sequence[Grouping] = ("day", "model", "chat")) -> Report:
    """Return the report on the last local days, today included."""
    since = datetime.combine(date.today() - timedelta(days - 1), time.min).timestamp()
    prices = PriceList(load_settings(home).config.providers, table_rates)
    return read_report(home.ledger_file, since, prices, groupings, None)


def read_report(
    ledger: Path, since: float, prices: PriceList, groupings: Sequence[Grouping], zone: tzinfo | None
) -> Report:
    with reading(ledger) as database:
        bounds = bounds_of(ledger_sums.models(database, since), prices, zone)
        batches = ledger_sums.batches(database, since, bounds, by_thread="chat" in groupings or "thread" in groupings)
        return tally.report(batches, ledger_sums.misses(database, since), prices, groupings, zone)
