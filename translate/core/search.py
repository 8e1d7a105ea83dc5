"""A web search, in the terms that all callers and backends share: a query goes in, and pages come out."""

import re
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from translate.core.events import Usage

MAX_QUERY_CHARACTERS = 400
MAX_URL_CHARACTERS = 2000

# A backslash or a user name before the host would let two parsers disagree about where a URL leads.
_web_address = re.compile(r"https?://([\w.-]+)(:\d+)?([/?#]\S*)?", re.IGNORECASE).fullmatch


class Query(Struct, frozen=True):
    """What to look for. A backend learns nothing else about the chat."""

    text: str
    days: int | None = None  # Pages should be at most this old.
    domains: tuple[str, ...] = ()  # Pages must be on one of these, or on a subdomain. Empty means anywhere.
    count: int = 8  # The number of pages wanted.
    is_live: bool = False  # A backend that can choose may visit pages, and not only use its index.


class Page(Struct, frozen=True):
    """One result. Its title and text are a stranger's words, of any length."""

    url: str
    title: str = ""
    text: str = ""


class Findings(Struct, frozen=True):
    """What a search has found and what it has cost."""

    pages: tuple[Page, ...] = ()
    summary: str = ""  # A model's account of the pages, if a model ran the search.
    usage: Usage = Usage()
    billed_searches: int = 0  # A model may search more than once for one query.


def page_of(url: object, title: object, text: object = "") -> Page:
    """Make a page of a backend's JSON values. One of the wrong type counts as empty."""
    return Page(*(value if isinstance(value, str) else "" for value in (url, title, text)))


def is_within(host: str, domains: Iterable[str]) -> bool:
    return any(host == domain or host.endswith(f".{domain}") for domain in domains)


def sifted(findings: Findings, query: Query) -> Findings:
    """Keep each page once, if it has a web address in the query's domains. Those with text come first.

    The summary goes if it may tell of a page outside the domains.
    """
    kept: dict[str, Page] = {}
    has_strayed = False
    for page in findings.pages:
        address = _web_address(page.url)
        if not (address and page.url.isprintable() and len(page.url) <= MAX_URL_CHARACTERS):
            continue
        if query.domains and not is_within(address[1].lower(), query.domains):
            has_strayed = True
            continue
        earlier = kept.get(page.url, Page(page.url))
        text = earlier.text if page.text in earlier.text else f"{earlier.text} {page.text}".strip()
        kept[page.url] = Page(page.url, earlier.title or page.title, text)
    pages = tuple(sorted(kept.values(), key=lambda page: not page.text)[: query.count])
    return replace(findings, pages=pages, summary="" if has_strayed else findings.summary)
