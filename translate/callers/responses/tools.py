"""Tool declarations and the tool choice, from the wire to the conversation."""

from translate.core import failures
from translate.core.conversation import Tool, ToolChoice, ToolKey
from translate.core.failures import quoted
from translate.core.jsontext import Json
from translate.wire import responses as wire
from translate.wire.responses_tools import flatten, namespace_of

_ITEMS_THAT_DECLARE = ("additional_tools", "tool_search_output")


def read_tools(declared: list[Json], items: list[wire.Item]) -> dict[ToolKey, Tool]:
    """The last declaration of a tool wins, in the place of the first."""
    tools = {tool.key: tool for tool in flatten(declared, strict=True)}
    newest_start = wire.newest_input_start(items)
    for index, item in enumerate(items):
        if item.tools and item.type in _ITEMS_THAT_DECLARE:
            tools.update((tool.key, tool) for tool in flatten(item.tools, strict=index >= newest_start))
    return tools


def read_tool_choice(choice: str | wire.ToolChoice | None, tools: dict[ToolKey, Tool]) -> ToolChoice:
    match choice:
        case None | "auto":
            return ToolChoice()
        case "none":
            return ToolChoice("none")
        case "required" if tools:
            return ToolChoice("required")
        case "required":
            raise failures.invalid("tool_choice requires a call, but no tool is declared.")
        case wire.ToolChoice(type="function" | "custom"):
            return ToolChoice("required", (_declared(choice, tools),))
        case wire.ToolChoice(type="allowed_tools", mode="auto" | "required") if choice.tools:
            only = tuple(dict.fromkeys(_declared(entry, tools) for entry in choice.tools))
            return ToolChoice("required" if choice.mode == "required" else "auto", only)
        case _:
            kind = choice if isinstance(choice, str) else choice.type
            raise failures.invalid(f"The tool_choice {quoted(kind)} is not supported.")


def _declared(choice: wire.ToolChoice, tools: dict[ToolKey, Tool]) -> ToolKey:
    key = namespace_of(choice.namespace), choice.name or ""
    if key not in tools:
        raise failures.invalid(f"tool_choice names {quoted(choice.name or choice.type)}, which is not a declared tool.")
    return key
