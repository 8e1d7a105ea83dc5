"""Tool declarations and the tool choice, from the wire to the conversation."""

from collections.abc import Iterator

import msgspec

from translate import failures
from translate.conversation import Tool, ToolChoice, ToolKey
from translate.failures import quoted
from translate.jsontext import Json
from translate.responses import wire

WEB_SEARCH_TYPES = ("web_search", "web_search_preview")

# Codex declares these by default, so refusing them would fail every request.
_LEFT_OUT = (*WEB_SEARCH_TYPES, "tool_search")
_ITEMS_THAT_DECLARE = ("additional_tools", "tool_search_output")


def namespace_of(name: str | None) -> str | None:
    """`functions` is Codex's name for the top level."""
    return None if name in ("", "functions") else name


def read_tools(declared: list[Json], items: list[wire.Item]) -> dict[ToolKey, Tool]:
    """The last declaration of a tool wins, in the place of the first."""
    tools = {tool.key: tool for tool in flatten(declared, strict=True)}
    newest_start = wire.newest_input_start(items)
    for index, item in enumerate(items):
        if item.tools and item.type in _ITEMS_THAT_DECLARE:
            tools.update((tool.key, tool) for tool in flatten(item.tools, strict=index >= newest_start))
    return tools


def flatten(declarations: list[Json], namespace: wire.Tool | None = None, *, strict: bool) -> Iterator[Tool]:
    """Unless strict, a declaration that would be refused is left out."""
    for declaration in declarations:
        try:
            yield from _read(declaration, namespace, strict=strict)
        except failures.Failure:
            if strict:
                raise


def _read(declaration: Json, namespace: wire.Tool | None, *, strict: bool) -> Iterator[Tool]:
    try:
        tool = msgspec.convert(declaration, wire.Tool)
    except msgspec.ValidationError as error:
        raise failures.invalid(f"An entry of `tools` is malformed: {error}.") from None
    if tool.type in _LEFT_OUT:
        return
    if tool.type not in ("function", "custom", "namespace") or (namespace and tool.type == "namespace"):
        raise failures.unsupported(f"Tools of type {quoted(tool.type)} are not supported. Turn that tool off.")
    if not tool.name:
        raise failures.invalid(f"A {tool.type} tool needs a name.")
    if tool.type == "namespace":
        yield from flatten(tool.tools or [], tool, strict=strict)
        return
    group = namespace_of(namespace.name) if namespace else None
    yield Tool(
        name=tool.name,
        description=tool.description or "",
        parameters=tool.parameters,
        declaration=declaration,
        namespace=group,
        namespace_description=(namespace.description or "") if namespace and group else "",
        custom=tool.type == "custom",
        grammar=tool.format.definition if tool.format else None,
    )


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
