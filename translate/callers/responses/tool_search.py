"""Codex's tool search, which keeps most tools out of the prompt until the model looks for them.

Codex runs the search itself. Declaring what it finds would change the head of the prompt, and so cost the cache, the
CLI's session and the signed thinking. A found tool therefore reaches the model in one of three other ways:

- OpenAI's API takes Codex's search as it is, for its newer models.
- The ChatGPT plan gets the search as a function, and the found tools are declared right after its result.
- Everywhere else the result lists the definitions, and the model calls them through `translate.callers.dispatch`.
"""

import re
from collections.abc import Collection

from translate.callers import dispatch
from translate.core import jsontext
from translate.core.config import ResponsesApi
from translate.core.conversation import Tool, ToolKey, ToolSearch
from translate.core.jsontext import Json
from translate.core.turn import Target
from translate.profiles.hosts import service_of
from translate.profiles.routes import spec_of
from translate.wire import responses as wire
from translate.wire.responses_tools import TOOL_SEARCH, flatten

# By service. OpenAI's models have the search from GPT-5.4 on, except the smallest and those made for chat.
_MODELS_WITH_NATIVE_SEARCH: dict[str | None, str] = {"openai": r"gpt-(5\.[4-9]|5\.\d\d|[6-9])(?!.*-(nano|chat))"}
_NOTHING_FOUND = "No tool matches, and nothing was run. Search again with other words in `query`."


def offers_tool_search(target: Target) -> bool:
    """Return whether Codex should defer its tools for a model, and let it search for them."""
    return target.info.tool_search is not False


def declared_search(declarations: list[Json]) -> Json | None:
    """Return the declaration of a search that the caller runs itself, if there is one."""
    searches = (tool for tool in reversed(declarations) if tool.get("type") == TOOL_SEARCH)
    return next((tool for tool in searches if tool.get("execution") == "client"), None)


def serve_search(
    declaration: Json, taken: Collection[ToolKey], found: dict[ToolKey, Tool], target: Target
) -> ToolSearch:
    """Return the search as a target gets it. The names of its tools avoid those that are `taken`."""
    name, is_native = _free_name(TOOL_SEARCH, taken), _searches_natively(target)
    [function] = flatten([{**declaration, "type": "function", "name": name}], strict=True)
    plain = dispatch.function_tool(name, function.description, function.parameters or dispatch.SEARCH_SCHEMA)
    if is_native:
        return ToolSearch(Tool(name, plain.description, plain.parameters, declaration), found, is_native=True)
    if spec_of(target.provider).declares_tools_in_place:
        return ToolSearch(plain, found)
    return ToolSearch(plain, found, dispatch.dispatcher(_free_name("call_tool", taken), name))


def result_text(item: wire.Item, search: ToolSearch | None) -> str:
    """Return what a search found, as the model reads it. Tools that are declared to it need only their names."""
    tools = list(flatten(item.tools or [], strict=False))
    if not tools:
        return _NOTHING_FOUND
    if not (search and search.dispatcher):
        return f"Found: {', '.join(dispatch.full_name(tool.key) for tool in tools)}"
    lines = [f"These tools match. None of them has been run. To run one, call {search.dispatcher.name} with its name."]
    about = {tool.namespace: tool.namespace_description for tool in tools if tool.namespace_description}
    lines += [f"About the {namespace} tools: {text}" for namespace, text in about.items()]
    return "\n".join(lines + [jsontext.dumps(dispatch.definition(tool)) for tool in tools])


def _searches_natively(target: Target) -> bool:
    """A model that lacks the search refuses the whole request, so any model in doubt gets the dispatcher."""
    provider = target.provider
    if not isinstance(provider, ResponsesApi) or provider.plain_functions:
        return False
    models = _MODELS_WITH_NATIVE_SEARCH.get(service_of(provider))
    return bool(models and re.match(models, target.model))


def _free_name(name: str, taken: Collection[ToolKey]) -> str:
    while (None, name) in taken:
        name += "_"
    return name
