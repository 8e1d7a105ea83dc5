"""Claude Code's WebSearch. It asks for a search in a request of its own, with Anthropic's search tool and no other.

It would take any text in the answer for search results. So the request goes to a search backend, and never to a model.
"""

from collections.abc import Mapping
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from translate.callers.messages import errors
from translate.callers.messages.decode import decode_request
from translate.callers.messages.thread import is_claude_code, read_thread
from translate.callers.messages.writer import MessagesWriter
from translate.callers.search_text import hosts, section
from translate.core import failures, jsontext
from translate.core.events import Finished, Usage
from translate.core.failures import Failure
from translate.core.search import MAX_QUERY_CHARACTERS, Findings, Query, is_within
from translate.core.turn import Target
from translate.profiles.routes import spec_of
from translate.stages.route.consent import ThreadProviders
from translate.stages.route.index import ModelIndex
from translate.stages.route.search import Searcher, route_search
from translate.wire.http import HttpResponse

_MAX_BODY_BYTES = 64 * 1024  # Its request is far smaller, so a chat's is not decoded again.
_OPENING = "Perform a web search for the query:"
_CHARACTERS = 16_000


class _Tool(Struct):
    type: str = ""
    allowed_domains: list[str] | None = None
    blocked_domains: list[str] | None = None


class _Text(Struct):
    text: str = ""


class _Message(Struct):
    role: str
    content: str | list[_Text]


class _Request(Struct):
    messages: list[_Message]
    tools: tuple[_Tool]


_request = msgspec.json.Decoder(_Request)


class _Writer(MessagesWriter):
    def search(self, search_id: str, query: Query, findings: Findings) -> None:
        call = {"type": "server_tool_use", "id": search_id, "name": "web_search", "input": {"query": query.text}}
        links = [{"type": "web_search_result", "title": page.title[:200], "url": page.url} for page in findings.pages]
        for block in (call, {"type": "web_search_tool_result", "tool_use_id": search_id, "content": links}):
            self._start(block)
            self._stop(block)


class WebSearch:
    """One search that Claude Code asks for."""

    def __init__(self, body: bytes | bytearray, headers: Mapping[str, str], request: _Request) -> None:
        whole = decode_request(body)
        self.model, self.thread, self._streams = whole.model, read_thread(headers, whole), whole.stream
        self._tool = request.tools[0]
        self._prompt = next((message.content for message in request.messages if message.role == "user"), "")
        self._blocked: tuple[str, ...] = ()

    def query(self) -> Query:
        """Return the query, or raise a Failure that tells the model what to change."""
        prompt = self._prompt if isinstance(self._prompt, str) else " ".join(block.text for block in self._prompt)
        text = " ".join(prompt.removeprefix(_OPENING).split())
        if not 0 < len(text) <= MAX_QUERY_CHARACTERS:
            raise failures.invalid(f"A query must have from 1 to {MAX_QUERY_CHARACTERS} characters.")
        self._blocked = hosts(self._tool.blocked_domains)
        return Query(text, domains=hosts(self._tool.allowed_domains))

    def searcher(self, index: ModelIndex, threads: ThreadProviders) -> Searcher:
        searcher = route_search(self.model, self.thread, index, threads)
        if isinstance(searcher, Target) and (reason := spec_of(searcher.provider).refuses_messages):
            raise failures.invalid(reason)
        return searcher

    def answer(self, query: Query, outcome: Findings | Failure, unique_id: str) -> HttpResponse:
        """Claude Code keeps only the links of the result block, so the pages' text follows it."""
        if isinstance(outcome, Failure):
            return refusal(outcome)
        findings, writer = self._without_blocked(outcome), _Writer(f"msg_{unique_id}", self.model)
        writer.search(f"srvtoolu_{unique_id}", query, findings)
        writer.delta(section(query, findings, _CHARACTERS))
        writer.close_message({}, [])
        writer.complete(Finished(), Usage(), 0)
        if self._streams:
            return HttpResponse(200, {"content-type": "text/event-stream"}, writer.take())
        return HttpResponse(200, {"content-type": "application/json"}, writer.whole())

    def _without_blocked(self, findings: Findings) -> Findings:
        """A summary stays only beside the pages that it tells of."""
        pages = tuple(
            page for page in findings.pages if not is_within(urlsplit(page.url).hostname or "", self._blocked)
        )
        return replace(findings, pages=pages, summary=findings.summary if pages and pages == findings.pages else "")


def search_in(body: bytes | bytearray, headers: Mapping[str, str]) -> WebSearch | None:
    """Return the search that a request asks for, or None if it is an ordinary one."""
    if len(body) > _MAX_BODY_BYTES or not is_claude_code(headers):
        return None
    try:
        request = jsontext.decode(_request, body)
    except jsontext.UNREADABLE:
        return None
    return WebSearch(body, headers, request) if request.tools[0].type.startswith("web_search_") else None


def refusal(failure: Failure) -> HttpResponse:
    """Every failure is final, since Claude Code would pay for ten more searches. The model may try again."""
    return errors.http_error(failures.invalid(f"The search failed. {failure.message}"), for_claude_code=True)
