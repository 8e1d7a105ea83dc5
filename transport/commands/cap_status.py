"""The day's spend against the cap, for the commands that show it. It needs no running server."""

import time

from translate.core.config import Config
from translate.records.daily_cap import CapStatus, DaySpend
from translate.records.spend import PriceList
from transport.host.home import Home
from transport.storage.day_meter import midnight_before
from transport.storage.ledger import read_records


def cap_status(home: Home, config: Config) -> CapStatus | None:
    """Return None if no cap is set. Raise a UserError if the ledger cannot be read."""
    if (cap := config.limits.daily_dollars) is None:
        return None
    from transport.commands.price_table import table_rates  # It is slow to import.

    midnight = midnight_before(time.time())
    records = read_records(home.ledger_file, midnight)
    return DaySpend(PriceList(config.providers, table_rates), midnight, records).status(cap)
