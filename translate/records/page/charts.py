"""The charts by day, model and chat. Each has a table with the same numbers."""

import math
from collections.abc import Sequence
from datetime import date, timedelta

from translate.records import amounts
from translate.records.page.markup import Html, folded_table, joined, meter, panel, percent, tag
from translate.records.page.measures import TOKENS, Measure, activity, measures_in
from translate.records.usage import Grouping, Report, Total

MAX_BARS = 6
MAX_TABLE_ROWS = 100
MAX_DATE_LABELS = 7


def by_day(report: Report, last_day: date, days: int, measure: Measure) -> Html:
    """Draw a column for each day, under the buttons that choose the measure of every chart."""
    tabs = (_tab(offered, report.total, offered is measure) for offered in measures_in(report.total))
    dates = [last_day - timedelta(back) for back in reversed(range(days))]
    return panel(
        "days",
        "By day",
        tag("div.tabs", *tabs, role="group", aria_label="What the charts show"),
        _columns({date.fromisoformat(row.name): row for row in report.rows["day"]}, dates, measure),
        _table("days", "Day", report.rows["day"][::-1], report.total),
        aside=activity(report.total),
    )


def ranking(by: Grouping, report: Report, measure: Measure) -> Html:
    """Draw a bar for each of the largest rows."""
    ranked = sorted(report.rows[by], key=lambda row: -(measure.of(row) or 0))
    shown = [row for row in ranked if measure.of(row)][:MAX_BARS]
    largest = max((measure.of(row) or 0 for row in shown), default=1)
    bars = (
        tag(
            "li",
            tag("p.line", tag("span", row.name), tag("strong", measure.text(row))),
            meter((measure.of(row) or 0) / largest, measure.key),
        )
        for row in shown
    )
    table = _table(f"{by}s", by.title(), ranked, report.total)
    return panel(f"{by}s", f"By {by}", tag("ul.rows", *bars), table, aside=measure.label)


def _tab(measure: Measure, total: Total, is_chosen: bool) -> Html:
    return tag(
        f"button.{measure.key}",
        tag("span.note.dot", measure.title),
        tag("span", tag("strong", measure.text(total)), " ", measure.caveat and tag("span.note", measure.caveat)),
        id=f"show-{measure.key}",
        name="show",
        value=measure.key,
        aria_pressed=str(is_chosen).lower(),
    )


def _columns(rows: dict[date, Total], dates: Sequence[date], measure: Measure) -> Html:
    values = {day: measure.of(rows[day]) or 0 for day in dates if day in rows}
    top = _round_above(max(values.values(), default=0))
    slot = 1 / len(dates)
    columns = (
        _column(number * slot, slot, values[day] / top, _tip(day, rows[day], measure))
        for number, day in enumerate(dates)
        if day in values
    )
    grid = (_grid_line(share, measure.written(share * top).removesuffix(".00")) for share in (0, 0.5, 1))
    summary = f"{measure.label}, by day. The table below has the numbers."
    drawing = tag("svg", *grid, _date_labels(dates), *columns, role="img", aria_label=summary)
    return tag(f"div.chart.{measure.key}", drawing)


def _round_above(value: float) -> float:
    """Return a round number for the top of an axis, whose half is round too."""
    value = max(value, 0.02)
    unit = 10.0 ** math.floor(math.log10(value))
    return next(step * unit for step in (1, 2, 3, 4, 5, 6, 8, 10, 20) if step * unit >= value)


def _grid_line(share: float, label: str) -> Html:
    y = percent(1 - share)
    return joined((tag("line", x2="100%", y1=y, y2=y), tag("text", label, x=-10, y=y, dy=4, text_anchor="end")))


def _date_labels(dates: Sequence[date]) -> Html:
    """Label days at even steps back from the last. A narrow screen hides every other label."""
    places = range(len(dates) - 1, -1, -math.ceil(len(dates) / MAX_DATE_LABELS))
    return joined(
        tag(
            "text.minor" if number % 2 else "text",
            f"{dates[place]:%b} {dates[place].day}",
            x=percent((place + 0.5) / len(dates)),
            y="100%",
            dy=20,
            text_anchor="middle",
        )
        for number, place in enumerate(places)
    )


def _tip(day: date, row: Total, measure: Measure) -> str:
    return f"{day:%a, %b} {day.day} · {measure.text(row)} · {amounts.counted(row.requests, 'request')}"


def _column(left: float, slot: float, height: float, tip: str) -> Html:
    width = min(slot * 0.7, 0.08)
    x = percent(left + (slot - width) / 2)
    return tag(
        "g",
        tag("rect.reach", x=percent(left), width=percent(slot), height="100%"),
        tag("rect.bar", x=x, y=percent(1 - height), width=percent(width), height=percent(height), rx=3),
        tag("text.tip", tip, y=-12),
    )


def _table(key: str, heading: str, rows: Sequence[Total], total: Total) -> Html:
    money = [measure for measure in measures_in(total) if measure is not TOKENS]
    columns = [heading, *(measure.label for measure in money), "Tokens", "Cached", "Requests", "Unpriced", "Failed"]
    cells = (
        [
            row.name,
            *(measure.text(row) for measure in (*money, TOKENS)),
            "–" if row.cache_hit_rate is None else f"{row.cache_hit_rate:.0%}",
            *(f"{count:,}" for count in (row.requests, row.unpriced_requests, row.failures)),
        ]
        for row in rows[:MAX_TABLE_ROWS]
    )
    label = f"Table of {amounts.counted(len(rows), heading.lower())}"
    if len(rows) > MAX_TABLE_ROWS:
        label += f": the first {MAX_TABLE_ROWS}"
    return folded_table(f"{key}-table", label, columns, cells)
