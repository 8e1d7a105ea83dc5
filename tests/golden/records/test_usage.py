"""What `gateway usage` makes of the ledger. The price table of these cases is their rates.json."""

from datetime import timedelta, timezone

import msgspec

from tests.golden.cases import golden
from tests.golden.inputs import records_of
from translate.profiles.prices import Rates, table_name
from translate.records import amounts, tally, usage
from translate.records.batches import Batch, bounds_of
from translate.records.spend import PriceList
from translate.settings.config_file import parse_config

ZONE = timezone(timedelta(hours=-8))


@golden("records/usage")
def test_usage(case):
    rates = msgspec.convert(case.json("rates.json"), dict[str, Rates])
    config = parse_config(case.text("gateway.toml") if case.owns("gateway.toml") else "")
    prices = PriceList(config.providers, lambda vendor, model: rates.get(f"{vendor}/{table_name(model)}"))
    records = records_of(case)
    batches = [Batch(record, 1, record.input_tokens, record.started_at) for record in records]
    misses = [record for record in records if record.cache_miss]
    report = tally.report(batches, misses, prices, ("day", "model", "thread", "chat"), ZONE)
    bounds = bounds_of(records, prices, ZONE)
    brief = {
        "rows": {by: [_said(row) for row in report.rows[by]] for by in ("model", "thread", "chat")},
        "miss prices": [amounts.priced(miss.amount, miss.price) for miss in report.cache_misses],
        "spans end at": sorted({bounds.next_after(record.started_at) for record in records}),
    }
    return {"by-day.json": usage.printed_form(report, "day"), "rows.json": brief}


def _said(row):
    """Return the fields of a row that are not zero or empty."""
    return {name: value for name, value in msgspec.structs.asdict(row).items() if value}
