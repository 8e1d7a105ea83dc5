"""Picks each route's own code. Each function matches on all of its providers, so mypy finds a missing route."""

from collections.abc import Mapping
from functools import partial
from typing import assert_never

from translate.core.config import (
    AnthropicApi,
    ChatCompletions,
    ClaudeSubscription,
    CliProvider,
    CodexSubscription,
    CopilotSubscription,
    HttpProvider,
    KeyedProvider,
    ResponsesApi,
)
from translate.core.jsontext import Json
from translate.core.turn import Turn
from translate.profiles.messages_hosts import host_of
from translate.upstreams import extras
from translate.upstreams.anthropic import listing as anthropic_listing
from translate.upstreams.anthropic import render as anthropic
from translate.upstreams.anthropic.forward import forward
from translate.upstreams.chat import listing as chat_listing
from translate.upstreams.chat import local_listing
from translate.upstreams.chat import render as chat
from translate.upstreams.claude import launch as claude_launch
from translate.upstreams.claude import prompt as claude
from translate.upstreams.copilot import launch as copilot_launch
from translate.upstreams.copilot import prompt as copilot
from translate.upstreams.credentials import Access
from translate.upstreams.discovery import Discovery, HttpDiscovery, over_http
from translate.upstreams.exchange import Exchange
from translate.upstreams.openai import listing as openai_listing
from translate.upstreams.openai import plan_errors
from translate.upstreams.openai import render as openai
from translate.upstreams.sessions.request import SessionRequest


def render(turn: Turn, provider: HttpProvider, access: Access) -> Exchange:
    exchange = _route_exchange(turn, provider, access)
    if isinstance(provider, KeyedProvider):
        return extras.added_to_exchange(exchange, provider, turn.target.model, access)
    return exchange


def _route_exchange(turn: Turn, provider: HttpProvider, access: Access) -> Exchange:
    match provider:
        case AnthropicApi():
            if (original := turn.conversation.original) and (host := host_of(turn.target)):
                return forward(original, turn, provider, host, access)
            return anthropic.render(turn, provider, access)
        case ChatCompletions():
            return chat.render(turn, provider, access)
        case ResponsesApi() | CodexSubscription():
            return openai.render(turn, provider, access)
        case _:
            assert_never(provider)


def discover(
    provider_id: str, provider: HttpProvider, access: Access, codex_version: str | None, codex_catalog: bytes
) -> HttpDiscovery:
    discovery = _route_discovery(provider_id, provider, access, codex_version, codex_catalog)
    return extras.added_to_discovery(discovery, provider, access) if isinstance(provider, KeyedProvider) else discovery


def _route_discovery(
    provider_id: str, provider: HttpProvider, access: Access, codex_version: str | None, codex_catalog: bytes
) -> HttpDiscovery:
    match provider:
        case AnthropicApi():
            return over_http(_with_local_facts(anthropic_listing.discover(provider, access), provider, access))
        case ChatCompletions():
            return over_http(chat_listing.discover(provider, access))
        case ResponsesApi():
            discovery = openai_listing.discover(provider, access, codex_catalog)
            return over_http(_with_local_facts(discovery, provider, access))
        case CodexSubscription():
            discovery = openai_listing.discover_plan(provider, access, codex_version)
            return over_http(discovery, partial(plan_errors.about_login, provider_id))
        case _:
            assert_never(provider)


def _with_local_facts(discovery: Discovery, provider: KeyedProvider, access: Access) -> Discovery:
    models = yield from discovery
    return (yield from local_listing.completed(models, provider, access))


def session_request(turn: Turn, provider: CliProvider) -> SessionRequest:
    match provider:
        case ClaudeSubscription():
            return claude.session_request(turn, provider)
        case CopilotSubscription():
            return copilot.session_request(turn, provider)
        case _:
            assert_never(provider)


def describe_session(request: SessionRequest) -> Json:
    """Return what a new session would be given, for a person to read."""
    match request.provider:
        case ClaudeSubscription():
            return claude_launch.describe(request)
        case CopilotSubscription():
            return copilot_launch.describe(request)
        case _:
            assert_never(request.provider)


def cli_environment(environ: Mapping[str, str], provider: CliProvider) -> dict[str, str]:
    match provider:
        case ClaudeSubscription():
            return claude_launch.environment(environ, provider)
        case CopilotSubscription():
            return copilot_launch.environment(environ, provider)
        case _:
            assert_never(provider)
