"""Whose prices apply to a model. A provider's name is the user's own, and says nothing of that."""

import ipaddress
from typing import assert_never
from urllib.parse import urlsplit

from translate.core.config import ClaudeSubscription, CodexSubscription, CopilotSubscription, KeyedProvider
from translate.core.turn import Target
from translate.profiles.hosts import service_of
from translate.profiles.local_servers import local_server_of

LOCAL = "local"

# These cache every long prompt. Elsewhere it depends on the model, and on who hosts it.
VENDORS_THAT_ALWAYS_CACHE = ("anthropic", "azure", "deepseek", "openai")


def vendor_of(target: Target) -> str | None:
    """Return the hosted service or the plan's maker, `LOCAL` for the user's own server, or None if it is unknown."""
    match provider := target.provider:
        case ClaudeSubscription():
            return "anthropic"
        case CodexSubscription():
            return "openai"
        case CopilotSubscription():
            return "github"
        case KeyedProvider():
            is_local = local_server_of(target) or _is_private(urlsplit(provider.base_url).hostname or "")
            return service_of(provider) or (LOCAL if is_local else None)
        case _:
            assert_never(provider)


def _is_private(host: str) -> bool:
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return host == "localhost" or host.endswith((".localhost", ".local"))
