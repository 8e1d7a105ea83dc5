"""What was wasted or went wrong, and what to do about it."""

from collections.abc import Callable, Mapping

from translate.records import amounts
from translate.records.fixes import GENERAL_FIX
from translate.records.page.markup import Html, folded_table, panel, prose, tag
from translate.records.unpriced import HOW_TO_PRICE, PRICE_EXAMPLE
from translate.records.usage import Failed, Miss, Report, Saving, Waste, dearest

MAX_MISSES = 50

_MISS_COLUMNS: dict[str, Callable[[Miss], str]] = {
    "When": lambda miss: f"{miss.time:%b %d %H:%M}",
    "Price": lambda miss: amounts.priced(miss.amount, miss.price),
    "Cause": lambda miss: miss.cause,
    "Tokens": lambda miss: amounts.tokens(miss.tokens),
    "Model": lambda miss: miss.model,
    "Project": lambda miss: miss.project or "",
}


def misses(report: Report) -> Html:
    if not report.cache_misses:
        return panel("misses", "Cache misses", tag("p.note", "None was recorded in this period."))
    rows = [[cell(miss) for cell in _MISS_COLUMNS.values()] for miss in dearest(report.cache_misses, MAX_MISSES)]
    label = f"Table of {amounts.counted(len(report.cache_misses), 'miss', 'misses')}"
    if len(report.cache_misses) > MAX_MISSES:
        label += f": the dearest {MAX_MISSES}"
    table = folded_table("misses-table", label, list(_MISS_COLUMNS), rows)
    causes = tag("ul.rows.ruled", *map(_cause, report.miss_causes))
    return panel(
        "misses",
        "Cache misses",
        *map(_saving, report.savings),
        causes,
        table,
        aside="Sent before, and paid for in full again",
    )


def _saving(saving: Saving) -> Html:
    before, setting, after = saving.advice.partition(saving.setting)
    return tag("p.callout.good", tag("strong", "Worth changing."), " ", before, tag("code", setting), after)


def _cause(waste: Waste) -> Html:
    prices = (
        waste.billed_dollars and tag("strong.dot.billed", f"{amounts.dollars(waste.billed_dollars)} billed"),
        waste.list_price_dollars and tag("span.dot.plan", f"{amounts.dollars(waste.list_price_dollars)}, no charge"),
        waste.credits and tag("span.dot.credits", amounts.priced("credits", waste.credits)),
        waste.unpriced_misses and tag("span.dot.quiet", f"{waste.unpriced_misses:,} unpriced"),
    )
    size = f"{amounts.counted(waste.misses, 'miss', 'misses')} · {amounts.tokens(waste.tokens)} tokens"
    return tag(
        "li",
        tag("p.line", tag("span", waste.cause.capitalize()), tag("span.note", size)),
        tag("p.prices", *(price or None for price in prices)),
        tag("p.note", prose(waste.advice)),
    )


def failures(report: Report, fixes: Mapping[str, str]) -> Html:
    if not report.failures:
        return panel("failures", "Failures", tag("p.note", "No request failed in this period."))
    rows = (
        _failure(code, count, [failed for failed in report.failed if failed.code == code], fixes.get(code, ""))
        for code, count in report.failures.items()
    )
    share = f"{report.total.failures:,} of {amounts.counted(report.total.requests, 'request')}"
    return panel("failures", "Failures", tag("ul.rows.ruled", *rows), aside=share)


def _failure(code: str, count: int, sources: list[Failed], fix: str) -> Html:
    latest = max(sources, key=lambda failed: failed.last_time)
    where = f" on {latest.provider}/{latest.model}" if latest.provider else ""
    return tag(
        "li",
        tag("p.line", tag("span.dot.bad", code), tag("span.note", amounts.counted(count, "time"))),
        tag("p.fix", prose(fix or GENERAL_FIX)),
        tag("p.note", f"Last at {latest.last_time:%b %d %H:%M}{where}"),
    )


def unpriced(report: Report) -> Html | None:
    if not report.unpriced_models:
        return None
    rows = (
        tag(
            "li",
            tag("p.line", tag("span", model), tag("span.note", amounts.counted(count, "request"))),
            tag("p.note", report.unpriced_reasons[model]) if model in report.unpriced_reasons else None,
        )
        for model, count in report.unpriced_models.items()
    )
    advice = f"These are in none of the amounts. {HOW_TO_PRICE} `{PRICE_EXAMPLE}`"
    return panel("unpriced", "Models without a price", tag("ul.rows.ruled", *rows), tag("p.note", prose(advice)))
