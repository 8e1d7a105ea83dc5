"""Tool declarations and the tool choice, from the wire to the conversation."""

from translate.callers.responses.tool_search import declared_search, serve_search
from translate.core import failures
from translate.core.conversation import Tool, ToolChoice, ToolKey, ToolSearch
from translate.core.jsontext import Json
from translate.core.quoting import quoted
from translate.core.turn import Target
from translate.wire import responses as wire
from translate.wire.responses_tools import flatten, namespace_of


def read_tools(
    declared: list[Json], items: list[wire.Item], choice: ToolChoice, target: Target
) -> tuple[dict[ToolKey, Tool], ToolSearch | None]:
    """Collect the tools that the request and its items declare, and the search if the caller offers one.

    The last declaration of a tool wins, in the place of the first.
    """
    tools = {tool.key: tool for tool in flatten(declared, strict=True)}
    found: dict[ToolKey, Tool] = {}
    search_declaration = declared_search(declared)
    newest_start = wire.newest_input_start(items)
    for index, item in enumerate(items):
        if item.tools and item.type == "additional_tools":
            tools.update((tool.key, tool) for tool in flatten(item.tools, strict=index >= newest_start))
            search_declaration = declared_search(item.tools) or search_declaration
        elif item.tools and item.type == "tool_search_output":
            found.update((tool.key, tool) for tool in flatten(item.tools, strict=False))
    if search_declaration is None:
        # Found tools stay callable without the search, except in a request that offers nothing, such as a compaction.
        return tools | found if declared or tools else {}, None
    tools |= {key: found[key] for key in choice.only or () if key in found}  # An upstream can force only these.
    search = serve_search(search_declaration, tools, found, target)
    return tools | {tool.key: tool for tool in (search.tool, search.dispatcher) if tool}, search


def read_tool_choice(choice: str | wire.ToolChoice | None) -> ToolChoice:
    match choice:
        case None | "auto":
            return ToolChoice()
        case "none":
            return ToolChoice("none")
        case "required":
            return ToolChoice("required")
        case wire.ToolChoice(type="function" | "custom"):
            return ToolChoice("required", (_chosen(choice),))
        case wire.ToolChoice(type="allowed_tools", mode="auto" | "required") if choice.tools:
            only = tuple(dict.fromkeys(_chosen(entry) for entry in choice.tools))
            return ToolChoice("required" if choice.mode == "required" else "auto", only)
        case _:
            kind = choice if isinstance(choice, str) else choice.type
            raise failures.invalid(f"The tool_choice {quoted(kind)} is not supported.")


def _chosen(choice: wire.ToolChoice) -> ToolKey:
    """Return the key of the tool that a choice names.

    A choice without a name goes by its type, so that a refusal has something to name.
    """
    return namespace_of(choice.namespace), choice.name or choice.type
