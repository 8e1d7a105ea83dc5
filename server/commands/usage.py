"""`gateway usage`, which reports from the ledger what was spent."""

import sys
import textwrap
from collections.abc import Callable, Mapping

import msgspec
from rich.cells import cell_len

from server.commands import terminal
from translate.core import jsontext
from translate.core.user_error import UserError
from translate.records import amounts
from translate.records.unpriced import HOW_TO_PRICE, PRICE_EXAMPLE
from translate.records.usage import Chat, Grouping, Miss, Report, Total, Waste, dearest, printed_form
from transport.commands.usage_report import load_report, report_settings
from transport.host.home import Home

MAX_DAYS = 3650
MAX_CHATS = 20
MAX_SUB_AGENTS = 3
MAX_MISSES = 5
MAX_UNPRICED_MODELS = 3
_BAR_WIDTH = 10
_GAP_WIDTH = 2
_JSON_ENTRIES_AT_ONCE = 1000

_COLUMNS: dict[str, Callable[[Total], str]] = {
    "Requests": lambda row: f"{row.requests:,}",
    "Failed": lambda row: f"{row.failures:,}",
    "Input": lambda row: amounts.tokens(row.input_tokens),
    "Cached": lambda row: "-" if row.cache_hit_rate is None else f"{row.cache_hit_rate:.0%}",
    "Output": lambda row: amounts.tokens(row.output_tokens),
    "Billed": lambda row: amounts.dollars(row.billed_dollars) if row.billed_dollars else "-",
    "Plan use": lambda row: amounts.dollars(row.list_price_dollars) if row.list_price_dollars else "-",
    "Credits": lambda row: "-" if row.credits is None else f"{row.credits:,.2f}",
    "Unpriced": lambda row: f"{row.unpriced_requests:,}" if row.unpriced_requests else "-",
}
_SHOWN_ONLY_IF_USED = ("Billed", "Plan use", "Credits", "Unpriced")
_DROPPED_IF_NARROW = ("Tokens", "Failed", "Output", "Input", "Cached", "Requests")


def usage(*, by: Grouping = "day", days: int = 7, json: bool = False, web: bool = False) -> None:
    """Show what was billed, the use of plans, tokens and failures, and what cache misses cost.

    Parameters
    ----------
    by
        What each row stands for: by default, a day. A chat includes the threads of its sub-agents.
    days
        How many days to cover, today included. The default is 7.
    json
        Print every row and every cache miss as JSON, with exact numbers.
    web
        Show it all on a page in the browser, which stays current until Ctrl-C.
    """
    if not 1 <= days <= MAX_DAYS:
        raise UserError(f"--days must be from 1 to {MAX_DAYS}.")
    if web and json:
        raise UserError("Give either --web or --json.")
    if web:
        from server.commands.usage_page import open_page  # The terminal's report starts sooner without it.

        open_page(days)
        return
    home = Home.locate()
    if problem := report_settings(home)[1]:
        print(f"gateway: {terminal.safe(problem)}", file=sys.stderr)
    spent = load_report(home, days, [by])
    if json:
        _print_json(printed_form(spent, by))
    elif spent.total.requests:
        _show_rows(spent, by)
        _show_amounts(spent)
        _show_misses(spent, by)
    else:
        period = "today" if days == 1 else f"in the last {days} days"
        terminal.say(f"No requests {period}. To start a chat: gateway codex")


def _print_json(document: Mapping[str, object]) -> None:
    """Print a long list in pieces, since its text takes several times the memory of its entries."""
    for position, (key, value) in enumerate(document.items()):
        sys.stdout.write(f'{"," if position else "{"}\n  "{key}": ')
        if isinstance(value, list) and value:
            for start in range(0, len(value), _JSON_ENTRIES_AT_ONCE):
                entries = _nested_json(value[start : start + _JSON_ENTRIES_AT_ONCE])[1:].removesuffix("\n  ]")
                sys.stdout.write(("," if start else "[") + entries)
            sys.stdout.write("\n  ]")
        else:
            sys.stdout.write(_nested_json(value))
    print("\n}")


def _nested_json(value: object) -> str:
    return msgspec.json.format(jsontext.dumps(value), indent=2).replace("\n", "\n  ")


def _show_rows(spent: Report, by: Grouping) -> None:
    rows = spent.rows[by]
    shown = rows[:MAX_CHATS] if by in ("chat", "thread") else rows
    named = [line for row in shown for line in _with_sub_agents(row)]
    columns = _fitting_columns([name for name, _ in named], spent.total)
    numbers = [column for column in columns if column in _COLUMNS]
    largest = max(row.tokens for row in shown) or 1
    lines: list[list[object]] = []
    for name, row in named:
        bars = [terminal.bar(row.tokens / largest, _BAR_WIDTH, "cyan")] if "Tokens" in columns else []
        lines.append([name, *(_COLUMNS[column](row) for column in numbers), *bars])
    if len(shown) < len(rows):
        lines.append([terminal.styled(f"and {len(rows) - len(shown):,} more", "dim")])
    if len(shown) > 1:
        cells = ("Total", *(_COLUMNS[column](spent.total) for column in numbers))
        lines.append([terminal.styled(cell, "bold") for cell in cells])
    terminal.table([by.title(), *columns], lines, numeric=numbers)


def _with_sub_agents(row: Total) -> list[tuple[str, Total]]:
    agents = row.sub_agents if isinstance(row, Chat) else []
    names = [f"  sub-agent {number} of {len(agents)}" for number in range(1, MAX_SUB_AGENTS + 1)]
    return [(row.name, row), *zip(names, agents, strict=False)]


def _fitting_columns(names: list[str], total: Total) -> list[str]:
    """Return the columns that have something to show, less those that would make the names wrap."""
    cells = {column: cell(total) for column, cell in _COLUMNS.items()}
    used = {column: cell for column, cell in cells.items() if cell != "-" or column not in _SHOWN_ONLY_IF_USED}
    widths = {column: max(len(column), len(cell), len("<$0.01")) for column, cell in used.items()}
    widths["Tokens"] = _BAR_WIDTH
    room = terminal.console().width - max(map(cell_len, names))
    for column in _DROPPED_IF_NARROW:
        if sum(widths.values()) + _GAP_WIDTH * len(widths) > room:
            del widths[column]
    return list(widths)


def _show_amounts(spent: Report) -> None:
    total, unpriced = spent.total, spent.unpriced_models
    terminal.say()
    if total.billed_dollars or not unpriced:
        _paragraph(f"Billed: {amounts.dollars(total.billed_dollars)}", "bold")
    if total.list_price_dollars:
        _paragraph(f"Plan use: {amounts.dollars(total.list_price_dollars)} at list price. This is no charge.")
    if total.credits is not None:
        _paragraph(f"Copilot: {amounts.priced('credits', total.credits)}")
    if unpriced:
        names = ", ".join(list(unpriced)[:MAX_UNPRICED_MODELS])
        more = f" and {len(unpriced) - MAX_UNPRICED_MODELS:,} more" if len(unpriced) > MAX_UNPRICED_MODELS else ""
        _paragraph(
            f"Unpriced, and in no amount: {amounts.counted(total.unpriced_requests, 'request')} to {names}{more}"
        )
        for model in list(unpriced)[:MAX_UNPRICED_MODELS]:
            _paragraph(f"{model}: {spent.unpriced_reasons[model]}", "dim")
        _paragraph(HOW_TO_PRICE, "dim")
        _paragraph(PRICE_EXAMPLE, "dim")
    if spent.failures:
        counts = ", ".join(f"{count:,} {code}" for code, count in spent.failures.items())
        _paragraph(f"Failed: {counts}. For fixes: gateway doctor")


def _show_misses(spent: Report, by: Grouping) -> None:
    if misses := spent.cache_misses:
        count = amounts.counted(len(misses), "cache miss", "cache misses")
        tokens = amounts.tokens(sum(waste.tokens for waste in spent.miss_causes))
        terminal.say()
        _paragraph(f"{count} cost {tokens} tokens that had been sent before.", "yellow")
        _paragraph(f"Wasted: {_wasted(spent.miss_causes)}.", "yellow")
        if len(misses) > MAX_MISSES:
            terminal.say(f"The {MAX_MISSES} dearest:")
        place = {"chat": "Project", "thread": "Thread"}.get(by, "Model")
        rows = [_miss_cells(miss, place) for miss in dearest(misses, MAX_MISSES)]
        terminal.table(("When", place, "Cause", "Tokens", "Price"), rows, numeric=("Tokens", "Price"))
        if spent.miss_causes[0].tokens:
            _paragraph(spent.miss_causes[0].advice, "dim")
    for saving in spent.savings:
        terminal.say()
        _paragraph(saving.advice, "green")


def _miss_cells(miss: Miss, place: str) -> list[str]:
    where = {"Project": miss.project, "Thread": miss.thread, "Model": miss.model}[place]
    price = amounts.priced(miss.amount, miss.price).replace("at list price", "(plan)")
    return [f"{miss.time:%b %d %H:%M}", where or "-", miss.cause, amounts.tokens(miss.tokens), price]


def _wasted(causes: list[Waste]) -> str:
    billed, listed = sum(each.billed_dollars for each in causes), sum(each.list_price_dollars for each in causes)
    credits, unpriced = sum(each.credits or 0 for each in causes), sum(each.unpriced_misses for each in causes)
    parts = (
        billed and f"{amounts.dollars(billed)} billed",
        listed and f"{amounts.dollars(listed)} of plan use",
        credits and amounts.priced("credits", credits),
        unpriced and f"{amounts.counted(unpriced, 'miss', 'misses')} unpriced",
    )
    return "; ".join(part for part in parts if part) or "no money"


def _paragraph(text: str, style: str = "") -> None:
    """Print text that breaks between words, where a terminal would break it at its edge."""
    terminal.say(textwrap.fill(text, terminal.console().width, break_on_hyphens=False), style)
