"""Prices from the real table and through the ledger's sums, against arithmetic done by hand."""

import random
from datetime import UTC, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import genai_prices
import msgspec
import pytest
from msgspec.structs import asdict

from translate.profiles.prices import TIER_CONTEXTS, Rates
from translate.records import tally
from translate.records.accounting import Record
from translate.records.batches import Batch
from translate.records.spend import PriceList
from transport.commands.price_table import table_rates
from transport.commands.usage_report import read_report
from transport.storage.ledger import Ledger

PRICES = PriceList({}, table_rates)
SONNET = {"vendor": "anthropic", "model": "claude-sonnet-4-6"}
OPUS = {"vendor": "anthropic", "model": "claude-opus-5"}
GPT = {"vendor": "openai", "model": "gpt-5.4"}
DEEPSEEK = {"vendor": "deepseek", "model": "deepseek-v4-pro"}
WRITTEN = {"input_tokens": 100_000, "cache_write_tokens": 100_000}


def request(at="2026-12-01 12:00", **fields):
    started_at = datetime.fromisoformat(at).replace(tzinfo=UTC).timestamp()
    return Record(**{"started_at": started_at, "provider": "api", "outcome": "completed"} | fields)


@pytest.fixture
def summed(tmp_path):
    def summed(records, zone=UTC, groupings=("day",)):
        ledger = Ledger(tmp_path / "ledger")
        for record in records:
            ledger.add(record, None)
        ledger.close()
        return read_report(tmp_path / "ledger", 0, PRICES, groupings, zone)

    return summed


# Each sum is millions of tokens times the vendor's dollars for a million.
@pytest.mark.parametrize(
    ("record", "dollars"),
    [
        (request(**SONNET, input_tokens=100_000, cached_tokens=90_000, output_tokens=2000), 0.03 + 0.027 + 0.03),
        (request(**SONNET, **WRITTEN), 0.1 * 3.75),
        (request(**SONNET, **WRITTEN, cache_write_1h_tokens=40_000), 0.06 * 3.75 + 0.04 * 6),
        (request(**SONNET, **WRITTEN, cached_tokens=50_000), 0.05 * 0.3 + 0.05 * 3.75),
        (request(**SONNET, input_tokens=10_000, searches=3), 0.01 * 3 + 3 * 0.01),
        (request(**GPT, input_tokens=272_000, output_tokens=1000), 0.272 * 2.5 + 0.001 * 15),
        (request(**GPT, input_tokens=272_001, output_tokens=1000), 0.272001 * 5 + 0.001 * 22.5),
        (request(**GPT, input_tokens=100_000, output_tokens=1000, tier="priority"), 0.1 * 5 + 0.001 * 30),
        (request(**OPUS, input_tokens=100_000, output_tokens=1000), 0.1 * 5 + 0.001 * 25),
        (request(**OPUS, input_tokens=100_000, output_tokens=1000, tier="priority"), 0.1 * 10 + 0.001 * 50),
        (request("2026-03-12 23:59", **SONNET, input_tokens=300_000), 0.3 * 6),
        (request("2026-03-13 00:00", **SONNET, input_tokens=300_000), 0.3 * 3),
        (request("2026-12-01 03:59", **DEEPSEEK, input_tokens=100_000), 0.1 * 1.32),
        (request("2026-12-01 04:00", **DEEPSEEK, input_tokens=100_000), 0.1 * 0.66),
        (request(vendor="anthropic", model="claude-sonnet-4-6[1m]", input_tokens=100_000), 0.1 * 3),
    ],
)
def test_a_price_agrees_with_the_sum_by_hand(summed, record, dollars):
    assert summed([record, record]).total.billed_dollars == pytest.approx(2 * dollars)


@pytest.mark.parametrize(("hour_long", "dollars"), [(0, 0.375 - 0.03), (100_000, 0.6 - 0.03)])
def test_a_miss_costs_the_write_less_the_read(summed, hour_long, dollars):
    record = request(**SONNET, **WRITTEN, cache_write_1h_tokens=hour_long, cache_miss="tools", missed_tokens=100_000)

    assert [miss.price for miss in summed([record]).cache_misses] == [pytest.approx(dollars)]


@pytest.mark.parametrize("vendor", ["local", None])
def test_a_local_or_unknown_server_gets_no_hosted_price(summed, vendor):
    total = summed([request(vendor=vendor, model="deepseek-v4-pro", input_tokens=1000)]).total

    assert (total.billed_dollars, total.unpriced_requests) == (0, 1)


def test_a_day_is_the_users_own(summed):
    records = [request("2026-12-01 23:00"), request("2026-12-02 01:00")]

    assert [row.name for row in summed(records).rows["day"]] == ["2026-12-01", "2026-12-02"]
    assert [row.name for row in summed([], timezone(timedelta(hours=2))).rows["day"]] == ["2026-12-02"]


def varied_requests(count):
    """Return requests of the days around a change of price and a change of the clocks."""
    pick = random.Random(1)
    return [
        request(
            started_at=request("2026-03-07").started_at + pick.randrange(7 * 86_400),
            **pick.choice([SONNET, OPUS, GPT, DEEPSEEK]),
            tier=pick.choice([None, None, "priority"]),
            input_tokens=pick.choice([50_000, 200_000, 200_001, 300_000]),
            cached_tokens=pick.choice([0, 30_000]),
            cache_write_tokens=pick.choice([10_000, 20_000]),
            cache_write_1h_tokens=pick.choice([0, 10_000]),
            output_tokens=pick.randrange(1000),
        )
        for _ in range(count)
    ]


def test_the_plain_rates_agree_with_the_tables_own_arithmetic():
    for record in varied_requests(200):
        counts = ("input_tokens", "output_tokens", "cache_write_tokens", "cache_write_1h_tokens")
        usage = genai_prices.Usage(cache_read_tokens=record.cached_tokens, **{n: getattr(record, n) for n in counts})
        theirs = genai_prices.calc_price(
            usage,
            record.model,
            provider_id=record.vendor,
            genai_request_timestamp=datetime.fromtimestamp(record.started_at, UTC),
            price_context=TIER_CONTEXTS.get(record.tier),
        )
        sent = msgspec.json.encode(table_rates(record.vendor, record.model))
        prices = PriceList({}, lambda *_, sent=sent: msgspec.json.decode(sent, type=Rates))

        assert prices.charge(record).value == pytest.approx(float(theirs.total_price))


def test_summing_in_sql_changes_no_total(summed):
    records, zone = varied_requests(2000), ZoneInfo("America/New_York")
    for record in records[::7]:
        record.cache_write_tokens = 400_000
    for record in records[::11]:
        record.dollars = 0.25
    singly = [Batch(record, 1, record.input_tokens, record.started_at) for record in records]

    in_sql = summed(records, zone, ("day", "model")).rows
    for by, rows in tally.report(singly, [], PRICES, ("day", "model"), zone).rows.items():
        assert [asdict(row) for row in in_sql[by]] == [pytest.approx(asdict(row), abs=1e-7) for row in rows]
