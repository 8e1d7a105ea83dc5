"""The lower part of the page, which covers a period of the user's choice."""

from collections.abc import Mapping, Sequence
from datetime import date

from msgspec import Struct

from translate.records.page import charts, waste
from translate.records.page.markup import Html, joined, prose, tag
from translate.records.page.measures import measures_in
from translate.records.usage import Report

USUAL_PERIODS = (7, 30, 90)


class History(Struct, frozen=True, kw_only=True):
    """The report of one period."""

    days: int
    last_day: date
    report: Report


def periods(first: int) -> list[int]:
    """Return the numbers of days that the page offers. `first` is the one that it opens with."""
    return sorted({first, *USUAL_PERIODS})


def details(history: History, offered: Sequence[int], show: str, fixes: Mapping[str, str]) -> Html:
    """Render a period. `show` is the key of the charts' measure, and `fixes` says what to do for each error code."""
    title = "Today in detail" if history.days == 1 else f"Last {history.days:,} days"
    switch = tag("div.switch", *(_period(days, history.days) for days in offered), role="group", aria_label="Period")
    heading = tag("header.band", tag("h2", title), switch)
    body = _panels(history, show, fixes) if history.report.total.requests else _welcome()
    return tag("section", heading, body, id="history")


def _period(days: int, chosen: int) -> Html:
    label = "Today" if days == 1 else f"{days:,} days"
    return tag("button", label, id=f"days-{days}", name="days", value=days, aria_pressed=str(days == chosen).lower())


def _panels(history: History, show: str, fixes: Mapping[str, str]) -> Html:
    measures = measures_in(history.report.total)
    measure = next((measure for measure in measures if measure.key == show), measures[0])
    models = charts.ranking("model", history.report, measure)
    chats = charts.ranking("chat", history.report, measure)
    trouble = tag("div.stack", waste.failures(history.report, fixes), waste.unpriced(history.report))
    return joined(
        (
            charts.by_day(history.report, history.last_day, history.days, measure),
            tag("div.pair", models, chats, id="rankings"),
            tag("div.pair", waste.misses(history.report), trouble, id="waste"),
        )
    )


def _welcome() -> Html:
    return tag(
        "section.panel.welcome",
        tag("h3", "No requests in this period"),
        tag("p", "Start a chat, and leave this page open. It fills in by itself after the first answer."),
        tag("p.command", prose("`gateway codex`")),
        tag("p.note", "You will see what each day, model and chat cost, and the price of every cache miss."),
        id="welcome",
    )
