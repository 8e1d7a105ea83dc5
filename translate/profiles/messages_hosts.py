"""Where servers that all claim the Messages API differ, and the models behind them."""

import re

from msgspec import Struct

from translate.core.config import AnthropicApi
from translate.core.turn import Target
from translate.profiles.hosts import LOCAL_DIALECTS, service_of
from translate.profiles.routes import own_search_of

# None is an address that we do not know, such as a company's proxy. Other services map Claude's names to their models.
_RESELLERS_OF_CLAUDE = ("azure", "bedrock", "openrouter", "vercel", None)
_CLAUDE = re.compile(r"(.*[./])?claude-")
_ALWAYS_THINKS = re.compile(r"claude-(fable|mythos|(opus|sonnet)-5[-.][56]\b)")
_LACKS_THINKING_BUDGET = re.compile(r"claude-(fable|mythos|(opus|sonnet|haiku)-5|opus-4[-.][78]\b)")
_LACKS_LATER_SYSTEM_MESSAGES = re.compile(r"claude-(3|haiku-4|sonnet-4|opus-4(?![-.]8\b)|sonnet-5(?![-.]\d\b))")


class Host(Struct, frozen=True, kw_only=True):
    """What a server takes of a Messages caller's own request."""

    is_anthropic: bool  # It has Anthropic's own address.
    leads_to_anthropic: bool  # It is that, or looks like a proxy in front of it.
    serves_claude: bool  # The model is Claude itself, which takes every block of the API.
    takes_later_system_messages: bool
    runs_hosted_tools: bool


def host_of(target: Target) -> Host | None:
    """Return the server to which a Messages request can be forwarded, or None if it must be translated.

    A local server feeds a chat template, which takes only the strict form that translation gives.
    """
    provider = target.provider
    if not isinstance(provider, AnthropicApi) or target.info.dialect in LOCAL_DIALECTS:
        return None
    service = service_of(provider)
    is_claude = service == "anthropic" or (service in _RESELLERS_OF_CLAUDE and bool(_CLAUDE.match(target.model)))
    return Host(
        is_anthropic=service == "anthropic",
        leads_to_anthropic=is_claude and service in ("anthropic", None),
        serves_claude=is_claude,
        takes_later_system_messages=is_claude and not _LACKS_LATER_SYSTEM_MESSAGES.search(target.model),
        runs_hosted_tools=is_claude or own_search_of(provider) is not None,
    )


def can_stop_thinking(model: str) -> bool:
    return not _ALWAYS_THINKS.search(model)


def takes_thinking_budget(model: str) -> bool:
    return not _LACKS_THINKING_BUDGET.search(model)
