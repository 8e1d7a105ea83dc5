"""The text of a web search, for any caller: the domains that a model names, and the findings that it reads."""

import re

from translate.core import failures
from translate.core.failures import Failure
from translate.core.quoting import quoted
from translate.core.search import MAX_QUERY_CHARACTERS, Findings, Page, Query

MAX_DOMAINS = 100
_TITLE_CHARACTERS = 200
_TEXT_CHARACTERS = 1500
_domain = re.compile(r"(?:https?://)?(?:\*?\.)?([\w-]{1,63}(?:\.[\w-]{1,63}){0,9})(?:/\S*)?").fullmatch


def hosts(domains: list[str] | None) -> tuple[str, ...]:
    if len(domains or ()) > MAX_DOMAINS:
        raise failures.invalid(f"A search takes at most {MAX_DOMAINS} domains.")
    return tuple(dict.fromkeys(map(_host, domains or ())))


def _host(domain: str) -> str:
    if match := _domain(domain.strip().lower()):
        return match[1]
    raise failures.invalid(f"{quoted(domain)} is not a domain. Write one as example.com.")


def section(query: Query, outcome: Findings | Failure, room: int) -> str:
    """Return one query's part of the output, in about `room` characters. A page's address is never cut."""
    heading = f"Search: {_line(query.text, MAX_QUERY_CHARACTERS)}"
    if isinstance(outcome, Failure):
        return f"{heading}\nThe search failed. {outcome.message}"
    if not (outcome.pages or outcome.summary):
        return f"{heading}\nNothing was found."
    summary = _line(outcome.summary, room // 2)
    entries = [f"{heading}\nSummary: {summary}" if summary else heading]
    room -= len(entries[0])
    for index, page in enumerate(outcome.pages):
        entry = _entry(index + 1, page, room // (len(outcome.pages) - index))
        if index and len(entry) > room:
            break
        entries.append(entry)
        room -= len(entry) + len("\n\n")
    return "\n\n".join(entries)


def _entry(number: int, page: Page, room: int) -> str:
    head = f"{number}. {_line(page.title, _TITLE_CHARACTERS) or 'Untitled'}\nURL: {page.url}"
    text = _line(page.text, min(_TEXT_CHARACTERS, room - len(head) - len("\nText: ")))
    return f"{head}\nText: {text}" if text else head


def _line(text: str, limit: int) -> str:
    """Return a stranger's text as one printable line, so that it cannot pass for another result."""
    if limit < 2:
        return ""
    start = " ".join(text.split())[: limit + 1]
    line = "".join(filter(str.isprintable, start))
    return line if len(start) <= limit else f"{line[: limit - 1]}…"
