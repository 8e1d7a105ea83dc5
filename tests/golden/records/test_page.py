"""The usage page: the HTML of each part, and who may ask for it."""

import msgspec
import pytest

from tests.golden.cases import golden
from translate.records.page import access
from translate.records.page.glance import Present, glance
from translate.records.page.history import History, details, periods

NOTHING = {"name": "Total"}
NO_TROUBLE = {"failures": {}, "failed": [], "cache_misses": [], "miss_causes": [], "savings": [], "unpriced_models": {}}
FIXES = {"login_required": "Sign in with `gateway login ID`."}


@golden("records/page/today")
def test_today(case):
    present = case.json("present.json")
    present |= {"time": "2026-03-04T15:00:00Z", "spent": NOTHING | present.get("spent", {})}
    return {"today.html": str(glance(msgspec.convert(present, Present)))}


@golden("records/page/history")
def test_history(case):
    report = NO_TROUBLE | case.json("report.json")
    days, show = report.pop("days"), report.pop("show", "")
    report["total"] = NOTHING | report.get("total", {})
    rows = report.get("rows", {})
    report["rows"] = {by: rows.get(by, []) for by in ("day", "model", "chat")}
    history = msgspec.convert({"days": days, "last_day": "2026-03-04", "report": report}, History)
    return {"history.html": str(details(history, periods(days), show, FIXES))}


@pytest.mark.parametrize(
    ("headers", "is_own"),
    [
        ({"host": "127.0.0.1:5000"}, True),
        ({"host": "localhost:6000", "origin": "http://localhost:6000"}, True),
        ({"host": "127.0.0.1:5000", "origin": "http://127.0.0.1:5001"}, False),
        ({"host": "127.0.0.1.example.com:5000"}, False),
        ({"host": "127.0.0.1:5000@example.com"}, False),
        ({}, False),
    ],
)
def test_only_the_page_itself_may_ask(headers, is_own):
    assert access.is_own_origin(headers) is is_own
