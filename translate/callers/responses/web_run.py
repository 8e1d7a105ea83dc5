"""A call of Codex's `web.run` tool, which Codex posts to us, as queries; and their findings as the tool's output.

The request also holds the chat's recent messages. No struct here has a field for them, so they go no further.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from translate.callers.responses.thread import read_thread
from translate.callers.search_text import hosts, section
from translate.core import failures, jsontext
from translate.core.failures import Failure
from translate.core.jsontext import Json
from translate.core.quoting import quoted
from translate.core.search import MAX_QUERY_CHARACTERS, Findings, Query, is_within

MAX_QUERIES = 4
MAX_DAYS = 36_500

_CHARACTERS_PER_TOKEN = 3
_SERVED = ("search_query", "response_length")


class _Length(Struct, frozen=True):
    pages: int  # For each query.
    characters: int  # For the whole output.


_LENGTHS = {"short": _Length(5, 8_000), "medium": _Length(8, 16_000), "long": _Length(10, 30_000)}


class _Filters(Struct):
    allowed_domains: list[str] | None = None


class _Settings(Struct):
    external_web_access: Any = None
    filters: _Filters | None = None


class _Request(Struct):
    model: str
    commands: Json | None = None  # The model's own arguments, so a mistake in them is the model's to hear of.
    settings: _Settings | None = None
    max_output_tokens: int | None = None


class _Search(Struct):
    q: str
    recency: float | None = None
    domains: list[str] | None = None


_request = msgspec.json.Decoder(_Request)


class WebRun:
    """One call of the tool. Making it raises a Failure if the body is unreadable."""

    def __init__(self, body: bytes | bytearray, headers: Mapping[str, str]) -> None:
        try:
            request = jsontext.decode(_request, body)
        except jsontext.UNREADABLE as error:
            raise failures.describe_unreadable(error) from None
        self.model = request.model
        self.thread = read_thread(headers, None)
        self._commands = request.commands or {}
        self._settings = request.settings or _Settings()
        self._length = _LENGTHS.get(str(self._commands.get("response_length")), _LENGTHS["medium"])
        allowed = max(0, request.max_output_tokens or 0) * _CHARACTERS_PER_TOKEN
        self._characters = min(allowed or self._length.characters, self._length.characters)

    def queries(self) -> list[Query]:
        """Return the queries to run, or raise a Failure that tells the model what to change."""
        try:
            searches = msgspec.convert(self._commands.get("search_query") or [], list[_Search])
        except msgspec.ValidationError:
            raise failures.invalid('search_query must be a list such as [{"q": "words"}].') from None
        if not searches:
            raise failures.invalid(self._unserved() or "Give at least one search_query.")
        return [self._query(search) for search in searches[:MAX_QUERIES]]

    def answer(self, queries: Sequence[Query], outcomes: Sequence[Findings | Failure]) -> bytes:
        room = self._characters // len(queries)
        sections = [section(query, outcome, room) for query, outcome in zip(queries, outcomes, strict=True)]
        if len(self._commands["search_query"]) > MAX_QUERIES:
            sections.append(f"Only the first {MAX_QUERIES} queries were run. Send the others in another call.")
        return _output("\n\n".join(filter(None, (*sections, self._unserved()))))

    def refusal(self, failure: Failure) -> bytes:
        return _output(f"Nothing was searched. {failure.message}")

    def _query(self, search: _Search) -> Query:
        text = " ".join(search.q.split())
        if not 0 < len(text) <= MAX_QUERY_CHARACTERS:
            raise failures.invalid(f"Each q must have from 1 to {MAX_QUERY_CHARACTERS} characters.")
        days = None if search.recency is None or not 0 <= search.recency <= MAX_DAYS else max(1, round(search.recency))
        is_live = self._settings.external_web_access is True
        return Query(text, days, self._domains(search), self._length.pages, is_live)

    def _domains(self, search: _Search) -> tuple[str, ...]:
        """Return the domains that both the model asks for and the user allows."""
        asked, allowed = hosts(search.domains), hosts((self._settings.filters or _Filters()).allowed_domains)
        if not (asked and allowed):
            return asked or allowed
        both = [host for host in (*asked, *allowed) if is_within(host, asked) and is_within(host, allowed)]
        if not both:
            raise failures.invalid(f"The user allows searches only in these domains: {', '.join(allowed)}.")
        return tuple(dict.fromkeys(both))

    def _unserved(self) -> str | None:
        names = [quoted(name) for name, value in self._commands.items() if value and name not in _SERVED]
        if not names:
            return None
        return f"Not available here: {', '.join(names[:10])}. Only search_query works, so search for what you need."


def _output(text: str) -> bytes:
    return jsontext.encode({"output": text})
