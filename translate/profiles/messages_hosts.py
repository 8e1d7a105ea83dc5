"""Where servers that all claim the Messages API differ."""

from translate.core.config import AnthropicApi
from translate.core.turn import Target
from translate.profiles.claude import generation_of
from translate.profiles.hosts import service_of

# None is an address that we do not know, such as a company's proxy. Other services map Claude's names to their models.
_RESELLERS_OF_CLAUDE = ("azure", "bedrock", "openrouter", "vercel", None)


def serves_claude(provider: AnthropicApi, target: Target) -> bool:
    """Return whether the model is Claude itself, which takes every block of the API."""
    service = service_of(provider)
    is_resold = service in _RESELLERS_OF_CLAUDE and target.info.dialect is None
    return service == "anthropic" or (is_resold and generation_of(target.model) is not None)
