"""Mappings whose inputs and outputs each fit on a line."""

import pytest

from translate.commands import codex_settings
from translate.core import limits
from translate.core.limits import FIVE_HOURS, MONTH, WEEK, Limit
from translate.records import amounts


def test_a_count_of_tokens_is_rounded_into_its_unit():
    shown = {0: "0", 999: "999", 1000: "1.0k", 999_949: "999.9k", 999_950: "1.0M", 2_500_000_000: "2.5B"}
    assert {count: amounts.tokens(count) for count in shown} == shown


def test_a_duration_shows_its_largest_units():
    shown = {-5: "0s", 59.9: "59s", 60: "1m", 3599: "59m", 3660: "1h 1m", 90_000: "1d 1h"}
    assert {seconds: amounts.duration(seconds) for seconds in shown} == shown


def test_a_noun_follows_its_count():
    assert [amounts.counted(count, "miss", "misses") for count in (0, 1, 1200)] == [
        "0 misses",
        "1 miss",
        "1,200 misses",
    ]


def test_a_limit_is_named_for_its_window():
    names = [Limit(minutes, 0).name for minutes in (FIVE_HOURS, WEEK, MONTH, 60)]
    assert names == ["five-hour", "weekly", "monthly", "60-minute"]


def test_a_report_replaces_its_own_window_and_a_window_that_has_reset_is_forgotten():
    known = [Limit(MONTH, 5), Limit(WEEK, 10, resets_at=200), Limit(60, 99, resets_at=100)]
    reported = [Limit(WEEK, 20, resets_at=200), Limit(FIVE_HOURS, 30, resets_at=101)]

    assert limits.updated(known, reported, now=100) == [reported[1], reported[0], known[0]]


def test_limits_reach_codex_within_its_range():
    assert limits.as_headers([Limit(FIVE_HOURS, 104.5), Limit(WEEK, -1, 200), Limit(MONTH, 1)]) == {
        "x-codex-primary-used-percent": "100",
        "x-codex-primary-window-minutes": "300",
        "x-codex-secondary-used-percent": "0",
        "x-codex-secondary-window-minutes": "10080",
        "x-codex-secondary-reset-at": "200",
    }


@pytest.mark.parametrize(
    ("used", "read"), [("0", [Limit(WEEK, 0)]), ("nan", []), ("-1", []), ("1e11", []), ("a lot", []), ("", [])]
)
def test_only_a_sane_number_is_read_as_a_limit(used, read):
    assert (
        limits.from_headers({"x-codex-primary-window-minutes": "10080", "x-codex-primary-used-percent": used}) == read
    )


@pytest.mark.parametrize(
    ("shell", "exempt"),
    [
        ({}, None),
        ({"HTTPS_PROXY": "http://proxy.example"}, None),
        ({"http_proxy": "http://proxy.example", "no_proxy": "a.example, 127.0.0.1"}, None),
        ({"ALL_PROXY": "http://proxy.example"}, "127.0.0.1"),
        ({"HTTP_PROXY": "http://proxy.example", "no_proxy": "localhost"}, "localhost,127.0.0.1"),
        ({"HTTP_PROXY": "http://proxy.example", "NO_PROXY": "a.example", "no_proxy": "*"}, "a.example,127.0.0.1"),
    ],
)
def test_codex_is_kept_from_sending_loopback_traffic_to_a_proxy(shell, exempt):
    assert codex_settings.bypassing_proxy(shell) == shell | ({"NO_PROXY": exempt, "no_proxy": exempt} if exempt else {})
