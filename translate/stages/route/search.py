"""Who answers a chat's web searches: the service under `[search]`, else the chat's own provider, else nobody."""

from msgspec.structs import replace

from translate.core import failures
from translate.core.config import Config, SearchService
from translate.core.conversation import Conversation
from translate.core.quoting import quoted
from translate.core.turn import Target, Thread
from translate.profiles.routes import own_search_of
from translate.stages.route.consent import ThreadProviders, find_for_chat
from translate.stages.route.index import ModelIndex

SEARCH_TOOL = ("web", "run")
"""The tool whose calls the caller brings back to the gateway, to be answered there."""

Searcher = SearchService | Target


def route_search(model: str, thread: Thread, index: ModelIndex, providers: ThreadProviders) -> Searcher:
    """Return who answers a search from a chat on this model, or raise a Failure that says how to get one answered."""
    if service := index.config.search:
        if service.type == "off":
            raise failures.invalid("The user has turned web search off, under [search] in gateway.toml.")
        return service
    target = find_for_chat(model, thread, index, providers)
    if target is None:
        raise failures.invalid(f"The user has chosen no provider for the model {quoted(model)} in this chat.")
    if not own_search_of(target.provider):
        advice = "The user can name a service under [search] in gateway.toml."
        raise failures.invalid(f"The provider {quoted(target.provider_id)} cannot search the web. {advice}")
    return target


def offer_search(conversation: Conversation, target: Target, config: Config) -> Conversation:
    """Leave the search tool out where nothing can answer it. Its calls in the history stay."""
    if SEARCH_TOOL not in conversation.tools or _can_search(target, config):
        return conversation
    return replace(conversation, tools={key: tool for key, tool in conversation.tools.items() if key != SEARCH_TOOL})


def _can_search(target: Target, config: Config) -> bool:
    return config.search.type != "off" if config.search else own_search_of(target.provider) is not None
