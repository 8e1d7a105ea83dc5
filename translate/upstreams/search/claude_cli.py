"""A search on a Claude plan: one launch of the CLI with its own WebSearch tool.

The model's one turn calls the tool, and the tool makes a second inference that searches. The turn limit then ends the
run, which the CLI reports as an error.
"""

import msgspec
from msgspec import Struct, field

from translate.core import jsontext
from translate.core.events import Usage
from translate.core.search import Findings, Page, page_of
from translate.core.turn import Target
from translate.upstreams.claude import errors, launch, lines, plan_limits
from translate.upstreams.claude.lines import Assistant, ControlRequest, ControlResponse, LimitInfo, Line, RateLimit
from translate.upstreams.search import asking


class _Links(Struct):
    content: list[jsontext.Json] = []


class _Searched(Struct):
    results: list[_Links | str] = []  # The texts are the pieces of a summary.


class _ToolResult(lines.User, tag="user"):
    tool_use_result: _Searched | str | None = None  # A text is the tool's error.


class _Spent(lines.ModelUsage, rename="camel"):
    input_tokens: int = 0
    output_tokens: int = 0
    thinking_tokens: int = 0
    cache_read_input_tokens: int = 0
    cache_creation_input_tokens: int = 0
    web_search_requests: int = 0


class _End(lines.TurnResult, tag="result"):
    # Only this field counts both inferences.
    model_usage: dict[str, _Spent] = field(default_factory=dict, name="modelUsage")  # type: ignore[assignment]


def arguments(target: Target) -> list[str]:
    return launch.search_arguments(target.model, asking.effort(target), asking.INSTRUCTIONS)


class SearchLines(lines.Lines):
    """Cuts the CLI's output into lines, with the fields that a search needs and a chat would only carry along."""

    _decoder = msgspec.json.Decoder(_ToolResult | _End | Assistant | RateLimit | ControlRequest | ControlResponse)
    _essential = ("user", "result")


class ClaudeSearch:
    """Reads the lines of one search, until it has `ended`."""

    def __init__(self, local: errors.InLocalTime) -> None:
        self._local = local
        self._pages: list[Page] = []
        self._summary: list[str] = []
        self._error: Assistant | None = None
        self._rejection: LimitInfo | None = None
        self._end: _End | None = None
        self._spent: list[_Spent] = []

    @property
    def ended(self) -> bool:
        return self._end is not None

    @property
    def findings(self) -> Findings:
        """What has come so far. Its cost counts also when the search fails."""

        def total(name: str) -> int:
            return sum(getattr(spent, name) for spent in self._spent)

        read, written = total("cache_read_input_tokens"), total("cache_creation_input_tokens")
        prompt = total("input_tokens") + read + written
        usage = Usage(prompt, read, written, total("output_tokens"), total("thinking_tokens"))
        searches = total("web_search_requests") or int(bool(self._pages))
        return Findings(tuple(self._pages), " ".join(self._summary), usage, searches)

    def read(self, line: Line) -> None:
        match line:
            case _ToolResult(tool_use_result=_Searched(results)):
                self._summary += [part for part in results if isinstance(part, str)]
                links = [link for part in results if isinstance(part, _Links) for link in part.content]
                self._pages += [page_of(link.get("url"), link.get("title")) for link in links]
            case Assistant(error=str()):
                self._error = line
            case RateLimit(info) if plan_limits.is_rejection(info):
                self._rejection = info
            case _End():
                self._end, self._spent = line, list(line.model_usage.values())

    def outcome(self) -> Findings:
        assert self._end, "the search has not ended"
        if self.findings.billed_searches:
            return self.findings
        if self._error or (self._end.is_error and self._end.subtype != "error_max_turns"):
            raise errors.of_turn(self._error, self._end, self._rejection, self._local)
        raise asking.not_searched()
