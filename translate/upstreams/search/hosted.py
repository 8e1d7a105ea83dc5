"""A search as one inference on an HTTP route, with the provider's hosted search tool.

The route renders the request and reads the text, the usage and the errors, as for any turn. A row here adds the tool,
and picks the pages out of the stream.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from translate.core import failures, jsontext
from translate.core.config import HttpProvider
from translate.core.conversation import Conversation, Message, Options
from translate.core.events import Event, Finished, TextDelta
from translate.core.failures import Failure
from translate.core.jsontext import Json
from translate.core.search import Findings, Page, Query, page_of
from translate.core.turn import Target, Turn
from translate.profiles.routes import OwnSearch, own_search_of
from translate.stages.classify import errors
from translate.upstreams import routes
from translate.upstreams.counts import count
from translate.upstreams.credentials import Access
from translate.upstreams.search import asking
from translate.wire.http import HttpResponse
from translate.wire.sse import EventSplitter

MAX_USES = 2
MAX_OUTPUT_TOKENS = 4096
MAX_ANSWER_BYTES = 16 * 1024 * 1024


class HostedTool(Struct, frozen=True, kw_only=True):
    """One API's search tool."""

    fields: Callable[[Query], Json]  # They replace the rendered ones, and None removes one.
    pages: Callable[[Json], Iterator[Page]]  # Those in one event of the stream.
    searches: Callable[[Json], int]  # The number of billed searches that one event reports.
    reports_total: bool = True  # That number is the total so far, and not an addition to it.


def _at(value: Any, *path: str) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _each(value: Any, *path: str) -> list[Any]:
    found = _at(value, *path)
    return found if isinstance(found, list) else []


def _page(source: object, text_field: str = "") -> Page:
    return page_of(_at(source, "url"), _at(source, "title"), _at(source, text_field))


def _within(query: Query) -> Json:
    return {"allowed_domains": query.domains} if query.domains else {}


def _uncached_prompt(query: Query) -> Json:
    """Return the prompt without cache markers. They would raise the price of results that nothing reads again."""
    message = {"role": "user", "content": f"{asking.INSTRUCTIONS}\n\n{asking.prompt(query)}"}
    return {"system": None, "cache_control": None, "messages": [message]}


def _responses_fields(query: Query) -> Json:
    filters = {"filters": _within(query)} if query.domains else {}
    return {"tools": [{"type": "web_search", "external_web_access": query.is_live, **filters}]}


def _responses_pages(event: Json) -> Iterator[Page]:
    for part in _each(_finished_item(event), "content"):
        yield from map(_page, _each(part, "annotations"))


def _responses_searches(event: Json) -> int:
    """Opening a page is a call too, but only searching is billed."""
    item = _finished_item(event)
    return int(_at(item, "type") == "web_search_call" and _at(item, "action", "type") in ("search", None))


def _finished_item(event: Json) -> object:
    return event.get("item") if event.get("type") == "response.output_item.done" else None


def _anthropic_fields(query: Query) -> Json:
    tool = {"type": "web_search_20250305", "name": "web_search", "max_uses": MAX_USES, **_within(query)}
    return {"tools": [tool], **_uncached_prompt(query)}


def _anthropic_pages(event: Json) -> Iterator[Page]:
    """A result's own text is encrypted, so only a citation quotes the page."""
    yield from map(_page, _each(event, "content_block", "content"))
    if citation := _at(event, "delta", "citation"):
        yield _page(citation, "cited_text")


def _openrouter_fields(query: Query) -> Json:
    parameters = {"max_results": query.count, "max_total_results": query.count * MAX_USES, **_within(query)}
    return {"tools": [{"type": "openrouter:web_search", "parameters": parameters}], **_uncached_prompt(query)}


def _openrouter_pages(event: Json) -> Iterator[Page]:
    for choice in _each(event, "choices"):
        yield from (_page(_at(note, "url_citation"), "content") for note in _each(choice, "delta", "annotations"))


def _searches_in_usage(event: Json) -> int:
    return count(event, "usage", "server_tool_use", "web_search_requests")


_TOOLS: dict[OwnSearch | None, HostedTool] = {
    "responses": HostedTool(
        fields=_responses_fields, pages=_responses_pages, searches=_responses_searches, reports_total=False
    ),
    "anthropic": HostedTool(fields=_anthropic_fields, pages=_anthropic_pages, searches=_searches_in_usage),
    "openrouter": HostedTool(fields=_openrouter_fields, pages=_openrouter_pages, searches=_searches_in_usage),
}


class HostedSearch:
    """One search: the POST to make, and the reader of its answer. A step that cannot go on raises a Failure."""

    def __init__(self, target: Target, provider: HttpProvider, query: Query, access: Access) -> None:
        self.ended = False
        self._tool = _TOOLS[own_search_of(provider)]
        exchange = routes.render(_turn(target, query), provider, access)
        fields = (jsontext.parse_object(exchange.body) or {}) | self._tool.fields(query)
        body = {name: value for name, value in fields.items() if value is not None}
        self.exchange = replace(exchange, body=jsontext.encode(body))
        self._splitter = EventSplitter()
        self._refusal: HttpResponse | None = None
        self._pages: list[Page] = []
        self._text: list[str] = []
        self._searches = self._size = 0

    @property
    def findings(self) -> Findings:
        """What has come so far. Its cost counts also when the search fails."""
        summary = "".join(self._text) if self.ended else ""
        searches = self._searches or int(bool(self._pages))
        return Findings(tuple(self._pages), summary, self.exchange.reader.usage, searches)

    def receive_head(self, status: int, headers: Mapping[str, str]) -> None:
        if status != 200 or "json" in headers.get("content-type", ""):
            self._refusal = HttpResponse(status, headers, b"")

    def receive_data(self, chunk: bytes) -> None:
        self._size += len(chunk)
        if self._size > MAX_ANSWER_BYTES:
            raise failures.garbled()
        if self._refusal:
            self._refusal = self._refusal._replace(body=self._refusal.body + chunk)
        else:
            self._read(self._splitter.feed(chunk))

    def receive_end(self) -> Findings:
        if self._refusal:
            raise self.exchange.classify(errors.from_response(*self._refusal))
        self._read(self._splitter.end())
        if not self.ended:
            self._accept(*self.exchange.reader.end())
        if not self.findings.billed_searches:
            raise asking.not_searched()
        return self.findings

    def _read(self, events: list[bytes]) -> None:
        for data in events:
            if self.ended:
                return
            self._collect(jsontext.parse_object(data) or {})
            try:
                self._accept(*self.exchange.reader.read(data))
            except jsontext.UNREADABLE:
                raise failures.garbled() from None
            except Failure:
                if not self._pages:
                    raise
                # The pages are whole and paid for, even though the model's account of them is not.
                self._text, self.ended = [], True

    def _collect(self, event: Json) -> None:
        self._pages += self._tool.pages(event)
        reported = self._tool.searches(event)
        self._searches = max(self._searches, reported) if self._tool.reports_total else self._searches + reported

    def _accept(self, *events: Event) -> None:
        self._text += [event.text for event in events if isinstance(event, TextDelta)]
        self.ended = any(isinstance(event, Finished) for event in events)


def _turn(target: Target, query: Query) -> Turn:
    options = Options(effort=asking.effort(target), max_output_tokens=MAX_OUTPUT_TOKENS)
    conversation = Conversation([Message("user", (asking.prompt(query),))], {}, asking.INSTRUCTIONS, options)
    forwarded = {"instructions": asking.INSTRUCTIONS, "max_output_tokens": MAX_OUTPUT_TOKENS}
    return Turn(conversation, target, body=jsontext.encode(forwarded))
