"""Where servers that all claim the Messages API differ."""

import re

from translate.core.config import AnthropicApi
from translate.core.turn import Target
from translate.profiles.claude import generation_of
from translate.profiles.hosts import service_of

# None is an address that we do not know, such as a company's proxy. Other services map Claude's names to their models.
_RESELLERS_OF_CLAUDE = ("azure", "bedrock", "openrouter", "vercel", None)
_ALWAYS_THINKS = re.compile(r"claude-(fable|mythos|(opus|sonnet)-5-[56])")
_LACKS_LATER_SYSTEM_MESSAGES = re.compile(r"claude-(haiku-4|sonnet-4|opus-4-[5-7]|sonnet-5(?!-\d\b))")


def can_stop_thinking(model: str) -> bool:
    return not _ALWAYS_THINKS.search(model)


def takes_later_system_messages(provider: AnthropicApi, target: Target) -> bool:
    return serves_claude(provider, target) and not _LACKS_LATER_SYSTEM_MESSAGES.search(target.model)


def is_anthropics_own(provider: AnthropicApi) -> bool:
    return service_of(provider) == "anthropic"


def leads_to_anthropic(provider: AnthropicApi, target: Target) -> bool:
    """Return whether the address is Anthropic's, or looks like a proxy in front of it."""
    return service_of(provider) in ("anthropic", None) and serves_claude(provider, target)


def serves_claude(provider: AnthropicApi, target: Target) -> bool:
    """Return whether the model is Claude itself, which takes every block of the API."""
    service = service_of(provider)
    is_resold = service in _RESELLERS_OF_CLAUDE and target.info.dialect is None
    return service == "anthropic" or (is_resold and generation_of(target.model) is not None)
