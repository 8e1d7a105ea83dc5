"""`gateway usage`, which reports from the ledger what was spent."""

from datetime import date, datetime, time, timedelta

import msgspec

from server.commands import terminal
from translate.core import jsontext
from translate.core.failures import UserError
from translate.records import amounts
from translate.records.usage import Grouping, Report, Total, miss_advice, report
from transport.host.home import Home
from transport.storage.ledger import read_records

MAX_DAYS = 3650
MAX_THREADS = 20
MAX_MISSES = 5
_BAR_WIDTHS = {"day": 20, "model": 10, "thread": 10}


def usage(*, by: Grouping = "day", days: int = 7, json: bool = False) -> None:
    """Show requests, tokens, cache hits, failures and credits, and why the prompt cache was missed.

    Parameters
    ----------
    by
        What each row stands for: by default, a day.
    days
        How many days to cover, today included. The default is 7.
    json
        Print every row and every cache miss as JSON, with exact numbers.
    """
    if not 1 <= days <= MAX_DAYS:
        raise UserError(f"--days must be from 1 to {MAX_DAYS}.")
    since = datetime.combine(date.today() - timedelta(days - 1), time.min).timestamp()
    spent = report(read_records(Home.locate().ledger_file, since), by, None)
    if json:
        print(msgspec.json.format(jsontext.dumps(spent), indent=2))
    elif spent.rows:
        _show_totals(spent)
        _show_misses(spent)
    else:
        period = "today" if days == 1 else f"in the last {days} days"
        terminal.say(f"No requests {period}. To start a chat: gateway codex")


def _show_totals(spent: Report) -> None:
    has_credits = spent.total.credits is not None
    numbers = ["Requests", "Failed", "Input", "Cached", "Output", *(["Credits"] if has_credits else [])]
    shown = spent.rows[:MAX_THREADS] if spent.by == "thread" else spent.rows
    largest = max(row.tokens for row in shown) or 1
    rows = [
        [row.name, *_numbers(row, has_credits), terminal.bar(row.tokens / largest, _BAR_WIDTHS[spent.by], "cyan")]
        for row in shown
    ]
    if len(shown) < len(spent.rows):
        rows.append([terminal.styled(f"and {len(spent.rows) - len(shown):,} more, in --json", "dim")])
    if len(shown) > 1:
        rows.append([terminal.styled(cell, "bold") for cell in ("Total", *_numbers(spent.total, has_credits))])
    terminal.table([spent.by.title(), *numbers, "Tokens"], rows, numeric=numbers)
    if spent.failures:
        counts = ", ".join(f"{count:,} {code}" for code, count in spent.failures.items())
        terminal.say(f"\nFailed: {counts}. For fixes: gateway doctor")


def _numbers(row: Total, has_credits: bool) -> list[str]:
    return [
        f"{row.requests:,}",
        f"{row.failures:,}",
        amounts.tokens(row.input_tokens),
        "-" if row.cache_hit_rate is None else f"{row.cache_hit_rate:.0%}",
        amounts.tokens(row.output_tokens),
        *(["-" if row.credits is None else f"{row.credits:,.2f}"] if has_credits else []),
    ]


def _show_misses(spent: Report) -> None:
    misses = spent.cache_misses
    if not misses:
        return
    count, cost = amounts.counted(len(misses), "cache miss", "cache misses"), sum(miss.tokens for miss in misses)
    more = f" The {MAX_MISSES} largest:" if len(misses) > MAX_MISSES else ""
    terminal.say(f"\n{count} cost {amounts.tokens(cost)} tokens that had been sent before.{more}", "yellow")
    by_thread = spent.by == "thread"
    rows = [
        (f"{miss.time:%b %d %H:%M}", miss.thread if by_thread else miss.model, miss.cause, amounts.tokens(miss.tokens))
        for miss in misses[:MAX_MISSES]
    ]
    terminal.table(("When", "Thread" if by_thread else "Model", "What changed", "Tokens"), rows, numeric=("Tokens",))
    if cost:
        terminal.say(miss_advice(misses), "dim")
