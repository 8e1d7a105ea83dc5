"""The tool declarations of the Responses API, which both a caller and an upstream write."""

from collections.abc import Iterator

import msgspec

from translate.core import failures
from translate.core.conversation import Tool
from translate.core.jsontext import Json
from translate.core.quoting import quoted
from translate.wire import responses as wire

WEB_SEARCH_TYPES = ("web_search", "web_search_preview")
TOOL_SEARCH = "tool_search"
# Codex declares these by default. They are no ordinary tools, and each is served apart or not at all.
_LEFT_OUT = (*WEB_SEARCH_TYPES, TOOL_SEARCH)


def namespace_of(name: str | None) -> str | None:
    """Return the namespace, or None for the top level, which Codex calls `functions`."""
    return None if name in ("", "functions") else name


def flatten(declarations: list[Json], namespace: wire.Tool | None = None, *, strict: bool) -> Iterator[Tool]:
    """Yield each declared tool, including those in namespaces. Unless `strict`, a bad declaration is left out."""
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
