"""Who answers a chat's web searches: the service under `[search]`, else the chat's own provider, else nobody."""

from msgspec.structs import replace

from translate.core.config import Config, SearchService
from translate.core.conversation import Conversation
from translate.core.turn import Target
from translate.profiles.routes import own_search_of

SEARCH_TOOL = ("web", "run")
"""The tool whose calls the caller brings back to the gateway, to be answered there."""

Searcher = SearchService | Target


def searcher_for(target: Target, config: Config) -> Searcher | None:
    if config.search:
        return None if config.search.type == "off" else config.search
    return target if own_search_of(target.provider) else None


def offer_search(conversation: Conversation, target: Target, config: Config) -> Conversation:
    """Leave the search tool out where nothing can answer it. Its calls in the history stay."""
    if SEARCH_TOOL not in conversation.tools or searcher_for(target, config):
        return conversation
    return replace(conversation, tools={key: tool for key, tool in conversation.tools.items() if key != SEARCH_TOOL})
