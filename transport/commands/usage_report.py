"""Loads the report of what was spent, from the ledger, the settings and the price table."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta, tzinfo
from pathlib import Path

from translate.core.config import Config
from translate.core.user_error import UserError
from translate.records import tally
from translate.records.batches import bounds_of
from translate.records.spend import PriceList
from translate.records.usage import Grouping, Report
from transport.commands.price_table import table_rates
from transport.host.home import Home
from transport.storage import ledger_sums
from transport.storage.ledger import reading
from transport.storage.settings import completed, load_settings


def load_report(home: Home, days: int, groupings: Sequence[Grouping] = ("day", "model", "chat")) -> Report:
    """Return the report on the last local days, today included."""
    since = datetime.combine(date.today() - timedelta(days - 1), time.min).timestamp()
    prices = PriceList(report_settings(home)[0].providers, table_rates)
    return read_report(home.ledger_file, since, prices, groupings, None)


def report_settings(home: Home) -> tuple[Config, str | None]:
    """Return the settings, or the defaults and a warning. A mistake in gateway.toml must not hide what was spent."""
    try:
        return load_settings(home).config, None
    except UserError as error:
        return completed(Config()).config, f"Your own prices and limits are left out of this report. {error}"


def read_report(
    ledger: Path, since: float, prices: PriceList, groupings: Sequence[Grouping], zone: tzinfo | None
) -> Report:
    with reading(ledger) as database:
        bounds = bounds_of(ledger_sums.models(database, since), prices, zone)
        batches = ledger_sums.batches(database, since, bounds, by_thread="chat" in groupings or "thread" in groupings)
        return tally.report(batches, ledger_sums.misses(database, since), prices, groupings, zone)
