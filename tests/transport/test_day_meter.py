"""The server's count of the day, with the real ledger and the real child process."""

import asyncio
from datetime import datetime

from translate.records.accounting import Record
from translate.settings.config_file import parse_config
from translate.stages.route.index import ModelIndex
from transport.host.home import Home
from transport.storage.day_meter import DayMeter
from transport.storage.recorder import Recorder

INDEX = ModelIndex(parse_config('[providers.api]\ntype = "anthropic-api"'), {})
MIDNIGHT = datetime(2026, 12, 2).timestamp()


def request_at(moment, model="claude-sonnet-4-6"):
    """Return a request that costs $0.30, by the price table."""
    names = {"provider": "api", "route": "anthropic-api", "vendor": "anthropic", "model": model}
    return Record(started_at=moment, outcome="completed", input_tokens=100_000, usage_reported=True, **names)


def test_each_request_counts_once_however_late_its_rates_come_and_until_midnight(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("GATEWAY_HOME", str(tmp_path))
    home, now = Home.locate(), MIDNIGHT - 1

    async def run(recorder):
        nonlocal now
        recorder.request(request_at(MIDNIGHT - 86_401), None)
        recorder.request(request_at(MIDNIGHT - 86_400), None)
        meter = DayMeter(home, recorder, INDEX, lambda: now)
        recorder.on_request = meter.add
        recorder.request(request_at(now), None)
        await meter.wait_for_ledger()
        await meter.wait_for_rates(request_at(now), [], cap=1)
        evening = round(meter.day.dollars, 6)
        now = MIDNIGHT
        recorder.request(request_at(now), None)
        return evening, round(meter.day.dollars, 6)

    recorder = Recorder(home)
    try:
        assert asyncio.run(run(recorder)) == (0.6, 0.3)
    finally:
        recorder.close()
    assert "does not count" not in caplog.text
