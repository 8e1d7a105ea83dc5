"""The settings of gateway.toml."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

DEFAULT_PORT = 8642

Positive = Annotated[int, Meta(gt=0)]
Seconds = Annotated[float, Meta(gt=0, le=86_400)]
Dollars = Annotated[float, Meta(ge=0, le=1_000_000)]
Name = Annotated[str, Meta(min_length=1)]
LocalDialectName = Literal["vllm", "llamacpp", "ollama", "lmstudio", "sglang"]
DialectName = Literal[
    LocalDialectName,
    "deepseek",
    "openrouter",
    "gemini",
    "vercel",
    "moonshot",
    "zai",
    "qwen",
    "mistral",
    "groq",
    "cerebras",
    "together",
    "fireworks",
    "deepinfra",
    "huggingface",
    "nvidia",
]
SessionMode = Literal["live", "oneshot", "replay"]


class Table(Struct, frozen=True, kw_only=True, rename="camel", forbid_unknown_fields=True, omit_defaults=True):
    """The base of every table in gateway.toml.

    A misspelt key is an error, since ignoring it would leave a default in force unnoticed.
    """


class Price(Table, frozen=True, kw_only=True):
    """What a model costs, in dollars for a million tokens."""

    input: Dollars
    output: Dollars
    cache_read: Dollars | None = None  # If it is left out, these tokens cost as much as other input.
    cache_write: Dollars | None = None  # Likewise. It holds for a write of any lifetime.


class ModelMetadata(Table, frozen=True, kw_only=True):
    """What the user may state about a model.

    None means unknown, while an empty list means that the model is known to have none.
    """

    display_name: str | None = None
    context_window: Positive | None = None
    max_output_tokens: Positive | None = None
    input_modalities: tuple[Literal["text", "image"], ...] | None = None
    reasoning_efforts: tuple[Name, ...] | None = None
    default_reasoning_effort: Name | None = None
    service_tiers: tuple[Name, ...] | None = None
    supports_tools: bool | None = None
    tool_search: bool | None = None  # False declares every tool up front, for a model that never searches.
    extra_body: dict[str, Any] | None = None  # It is merged over the provider's own.
    price: Price | None = None


class ClaudeSessions(Table, frozen=True, kw_only=True):
    """How a provider runs and keeps its Claude Code sessions."""

    mode: SessionMode = "live"
    replay_format: Literal["text", "json"] = "text"
    max: Annotated[int, Meta(ge=1, le=64)] = 8
    park_minutes: Annotated[float, Meta(gt=0, le=1380)] = 60
    tool_wait_minutes: Annotated[float, Meta(gt=0, le=1380)] = 240  # The CLI is told to wait for 24 hours.


class CopilotSessions(Table, frozen=True, kw_only=True):
    """How a provider runs and keeps its Copilot sessions."""

    mode: SessionMode = "live"
    replay_format: Literal["text", "json"] = "text"
    max: Annotated[int, Meta(ge=1, le=16)] = 4
    park_minutes: Annotated[float, Meta(gt=0, le=240)] = 30
    tool_wait_minutes: Annotated[float, Meta(gt=0, le=25)] = 25  # After 30 the CLI calls the model unasked.
    spares: Annotated[int, Meta(ge=0, le=16)] = 2  # CLIs started ahead. A new chat and its title take one each.


class BaseProvider(Table, frozen=True, kw_only=True, tag_field="type"):
    """The settings that every provider has. Its `type` key names its route."""

    models: tuple[Name, ...] | None = None  # Patterns that choose its rows in the picker. The rest still route.
    model_metadata: dict[str, ModelMetadata] = {}

    @property
    def route(self) -> str:
        return str(self.__struct_config__.tag)


class KeyedProvider(BaseProvider, frozen=True, kw_only=True):
    """A provider that is called over HTTP, with an API key if it needs one."""

    base_url: str
    api_key_env: Name | None = None
    api_key_file: Name | None = None
    api_key_command: tuple[str, ...] | None = None  # A program that prints the key, and its arguments.
    headers: dict[str, str] = {}  # The values are secrets, like those of `query`.
    query: dict[str, str] = {}
    extra_body: dict[str, Any] = {}

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.base_url!r}, ...)"


class AnthropicApi(KeyedProvider, frozen=True, kw_only=True, tag="anthropic-api"):
    """A provider that serves Anthropic's Messages API."""

    base_url: str = "https://api.anthropic.com/v1"
    auth_style: Literal["x-api-key", "bearer"] = "x-api-key"
    cache_ttl: Literal["5m", "1h"] = "5m"
    web_search: bool | None = None  # By default only Anthropic's own address is taken to have the search tool.


class ChatCompletions(KeyedProvider, frozen=True, kw_only=True, tag="chat-completions"):
    """A provider that serves the Chat Completions API."""

    dialect: DialectName | None = None


class ResponsesApi(KeyedProvider, frozen=True, kw_only=True, tag="responses-api"):
    """A provider that serves the Responses API."""

    web_search: bool = False
    plain_functions: bool = False


class CodexSubscription(BaseProvider, frozen=True, kw_only=True, tag="codex-subscription"):
    """A ChatGPT plan, reached with the gateway's own sign-in."""

    base_url: str = "https://api.openai.com/v1"
    issuer: str = "https://auth.openai.com"


class ClaudeSubscription(BaseProvider, frozen=True, kw_only=True, tag="claude-subscription"):
    """A Claude plan, reached through the Claude Code CLI."""

    command: Name = "claude"
    env: dict[str, str] = {}
    sessions: ClaudeSessions = msgspec.field(default=ClaudeSessions(), name="claudeSessions")


class CopilotSubscription(BaseProvider, frozen=True, kw_only=True, tag="copilot-subscription"):
    """A Copilot plan, reached through the Copilot CLI."""

    command: Name = "copilot"
    env: dict[str, str] = {}
    sessions: CopilotSessions = msgspec.field(default=CopilotSessions(), name="copilotSessions")


HttpProvider = AnthropicApi | ChatCompletions | ResponsesApi | CodexSubscription
CliProvider = ClaudeSubscription | CopilotSubscription
Provider = HttpProvider | CliProvider


class SearchService(Table, frozen=True, kw_only=True):
    """The service that answers every chat's web searches."""

    type: Literal["searxng", "brave", "tavily", "exa", "off"]
    base_url: str = ""  # Parsing fills in the service's usual address.
    api_key_env: Name | None = None
    api_key_file: Name | None = None
    api_key_command: tuple[str, ...] | None = None

    @property
    def account(self) -> KeyedProvider:
        """The address and the key, in the form in which a provider's are checked and read."""
        return KeyedProvider(
            base_url=self.base_url,
            api_key_env=self.api_key_env,
            api_key_file=self.api_key_file,
            api_key_command=self.api_key_command,
        )


class Limits(Table, frozen=True, kw_only=True):
    """When the gateway refuses to spend more. Each limit is off unless it is set."""

    daily_dollars: Dollars | None = None  # Billed dollars in one local day. Zero refuses every billed request.
    stop_on_cache_misses: bool = False


class Config(Table, frozen=True, kw_only=True):
    """The whole of gateway.toml."""

    version: Literal[1] = 1
    port: Annotated[int, Meta(ge=1, le=65_535)] = DEFAULT_PORT
    default_model: Name | None = None
    detect: bool | None = None
    upstream_silence_seconds: Seconds = 600
    heartbeat_seconds: Seconds = 15
    max_concurrent_requests: Positive = 256
    sub_agents: Literal["any", "same-provider"] = "any"
    aliases: dict[str, Name] = {}
    providers: dict[str, Provider] = {}
    search: SearchService | None = None
    limits: Limits = Limits()

    @property
    def detects(self) -> bool:
        """Whether to look for providers that are not configured. By default, only if none is."""
        return not self.providers if self.detect is None else self.detect
