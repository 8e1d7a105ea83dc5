"""The usage page: the HTML of each part, and who may ask for it."""

import msgspec
import pytest

from tests.golden.cases import FIXTURES, Case, golden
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
    return {"history.html": history_of(case.json("report.json"))}


def history_of(report):
    report = NO_TROUBLE | report
    days, show = report.pop("days"), report.pop("show", "")
    report["total"] = NOTHING | report.get("total", {})
    rows = report.get("rows", {})
    report["rows"] = {by: rows.get(by, []) for by in ("day", "model", "chat")}
    history = msgspec.convert({"days": days, "last_day": "2026-03-04", "report": report}, History)
    return str(details(history, periods(days), show, FIXES))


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


def test_a_long_table_says_that_it_is_cut():
    report = Case(FIXTURES / "records/page/history/varied-use").json("report.json")
    report["cache_misses"] *= 51
    report["rows"]["chat"] *= 101

    html = history_of(report)

    assert "Table of 51 misses: the dearest 50" in html
    assert "Table of 101 chats: the first 100" in html
    assert (html.count("Mar 02 09:30"), html.count('<th scope="row">&lt;shop&gt;')) == (50, 100)
