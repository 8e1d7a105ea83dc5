"""The table of routes: what code outside a route's own folders may know about it.

The functions match on every provider class, so a new route fails mypy until it has its row here. What a route
does, as opposed to what it is, is picked in `translate.upstreams.routes` and `transport.drivers`.
"""

from collections.abc import Callable
from typing import Literal, assert_never

from msgspec import Struct
from msgspec.structs import replace

from translate.core.config import (
    AnthropicApi,
    ChatCompletions,
    ClaudeSubscription,
    CliProvider,
    CodexSubscription,
    CopilotSubscription,
    Provider,
    ResponsesApi,
)
from translate.core.models import TEXT_ONLY, ModelInfo
from translate.core.turn import Api
from translate.profiles.claude import known_model
from translate.profiles.hosts import service_at, service_of

OwnSearch = Literal["responses", "anthropic", "openrouter", "claude-cli"]
"""The ways in which a provider can answer a web search itself."""


class RouteSpec(Struct, frozen=True, kw_only=True):
    """The facts about one route."""

    login: Literal["key", "gateway", "cli"]  # An API key, the gateway's own sign-in, or that of a CLI.
    tiers: Literal["forward", "fast", "standard", "ignore"]  # The rule that `stages.map_tiers` applies.
    efforts: Literal["listed", "nearest", "openai_api", "openai_plan"] = "listed"  # See `stages.validate`.
    passes_slips: bool = False  # A model's faulty call reaches the caller. See `callers.calls`.
    quotes_provider: bool = False  # A refusal of unknown cause ends with the provider's own words.
    forwards_body: Api | None = None  # Of a request in this protocol, fields that the gateway does not know pass.
    refuses_messages: str | None = None  # Why it serves no caller of the Messages API, and what to do instead.
    least_output_limit: int = 1  # The upstream refuses a lower limit on an answer's tokens.
    web_search: bool = False  # The upstream runs the hosted `web_search` tool.
    declares_tools_in_place: bool = False  # Tools that are added in mid-thread stay at that place in the history.
    discovery_asks_codex: bool = False  # Discovery needs the version or the catalog of the installed Codex.
    model_noun: str = "model"  # What a message calls one of its models.
    assumed_model: Callable[[str], ModelInfo] = lambda name: ModelInfo()  # Assumed until discovery knows better.


class CliSpec(Struct, frozen=True, kw_only=True):
    """The facts about the CLI behind a route."""

    name: str  # Its usual command.
    title: str
    install_advice: str
    login_arguments: tuple[str, ...]
    sessions_key: str  # The table of gateway.toml that has its session settings.
    token_variables: tuple[str, ...] = ()  # Variables in which a shell may keep its login.
    cache_outlasts_parking: bool  # A session that waits for results is worth keeping for longer than parkMinutes.


_ANTHROPIC = RouteSpec(login="key", tiers="ignore", quotes_provider=True, assumed_model=known_model)
_CHAT = RouteSpec(
    login="key",
    tiers="ignore",
    efforts="nearest",
    passes_slips=True,
    quotes_provider=True,
    model_noun="chat model",
    assumed_model=lambda name: ModelInfo(input_modalities=TEXT_ONLY),
)
_RESPONSES = RouteSpec(
    login="key",
    tiers="forward",
    efforts="openai_api",
    passes_slips=True,
    quotes_provider=True,
    forwards_body="responses",
    least_output_limit=16,
    discovery_asks_codex=True,
)
_RESPONSES_WITH_SEARCH = replace(_RESPONSES, web_search=True)
_CHATGPT_PLAN = replace(
    _RESPONSES_WITH_SEARCH,
    login="gateway",
    efforts="openai_plan",
    quotes_provider=False,
    declares_tools_in_place=True,
    refuses_messages="The terms of the ChatGPT plan bar general access for other tools. Pick another provider's model.",
)
_CLAUDE_PLAN = RouteSpec(
    login="cli",
    tiers="fast",
    refuses_messages="Plain `claude` uses the Claude plan with no second CLI between. Run that, or pick another model.",
)
_COPILOT_PLAN = RouteSpec(login="cli", tiers="standard")

_MESSAGES_SERVICES_THAT_SEARCH = ("anthropic",)
_CHAT_SEARCH_BY_SERVICE: dict[str | None, OwnSearch] = {"openrouter": "openrouter"}

CLAUDE_CLI = CliSpec(
    name="claude",
    title="Claude Code",
    install_advice="Install it, or set the provider's `command` in gateway.toml.",
    login_arguments=("auth", "login"),
    sessions_key="claudeSessions",
    cache_outlasts_parking=True,
)
COPILOT_CLI = CliSpec(
    name="copilot",
    title="Copilot",
    install_advice="Install it with `npm install -g @github/copilot`, or set the provider's command.",
    login_arguments=("login",),
    sessions_key="copilotSessions",
    token_variables=("COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN"),
    cache_outlasts_parking=False,
)


def spec_of(provider: Provider) -> RouteSpec:
    match provider:
        case AnthropicApi():
            return _ANTHROPIC
        case ChatCompletions():
            return _CHAT
        case ResponsesApi():
            return _RESPONSES_WITH_SEARCH if provider.web_search else _RESPONSES
        case CodexSubscription():
            return _CHATGPT_PLAN
        case ClaudeSubscription():
            return _CLAUDE_PLAN
        case CopilotSubscription():
            return _COPILOT_PLAN
        case _:
            assert_never(provider)


def own_search_of(provider: Provider) -> OwnSearch | None:
    """Return how a provider searches the web, or None if it cannot."""
    match provider:
        case AnthropicApi():
            usual = service_at(provider.base_url) in _MESSAGES_SERVICES_THAT_SEARCH
            return "anthropic" if (usual if provider.web_search is None else provider.web_search) else None
        case ChatCompletions():
            return _CHAT_SEARCH_BY_SERVICE.get(service_of(provider))
        case ResponsesApi() | CodexSubscription():
            return "responses" if spec_of(provider).web_search else None
        case ClaudeSubscription():
            return "claude-cli"
        case CopilotSubscription():
            return None  # Each search would cost a premium request.
        case _:
            assert_never(provider)


def cli_of(provider: CliProvider) -> CliSpec:
    match provider:
        case ClaudeSubscription():
            return CLAUDE_CLI
        case CopilotSubscription():
            return COPILOT_CLI
        case _:
            assert_never(provider)
