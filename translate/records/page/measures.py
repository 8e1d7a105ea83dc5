"""What the page can show of a total. No two of these are ever added."""

from collections.abc import Callable
from typing import NamedTuple

from translate.records import amounts
from translate.records.usage import Total


class Measure(NamedTuple):
    """One kind of amount."""

    key: str  # Its name in the page's address, and its class in the style sheet.
    title: str
    of: Callable[[Total], float | None]
    written: Callable[[float], str]
    caveat: str = ""  # It goes wherever the title does.

    @property
    def label(self) -> str:
        return f"{self.title}, {self.caveat}" if self.caveat else self.title

    def text(self, total: Total) -> str:
        amount = self.of(total)
        if self is BILLED and total.unpriced_requests and measures_in(total) == [TOKENS]:
            return "unpriced"
        return self.written(amount) if amount else "–"


BILLED = Measure("billed", "Billed", lambda total: total.billed_dollars, amounts.dollars)
PLAN = Measure("plan", "Plan use", lambda total: total.list_price_dollars, amounts.dollars, "no charge")
CREDITS = Measure("credits", "Copilot credits", lambda total: total.credits, "{:,.2f}".format)
TOKENS = Measure("tokens", "Tokens", lambda total: total.tokens, lambda count: amounts.tokens(round(count)))


def measures_in(total: Total) -> list[Measure]:
    """Return the measures of which there is something to show. Tokens always count, so that there is one."""
    return [*(measure for measure in (BILLED, PLAN, CREDITS) if measure.of(total)), TOKENS]


def activity(total: Total) -> str:
    facts = [amounts.counted(total.requests, "request")]
    if total.cache_hit_rate is not None:
        facts.append(f"{total.cache_hit_rate:.0%} of input cached")
    if total.unpriced_requests:
        facts.append(f"{total.unpriced_requests:,}\N{NO-BREAK SPACE}unpriced")
    return " · ".join(facts)
