"""Tools and their names on the way to a Responses upstream."""

import re
from collections.abc import Iterable

from msgspec import Struct

from translate.core import jsontext, schemas
from translate.core.conversation import Call, Tool, ToolChoice, ToolKey, ToolSearch
from translate.core.jsontext import Json
from translate.core.toolbox import Toolbox, valid_arguments
from translate.wire.responses_tools import TOOL_SEARCH, namespace_of

TOP_LEVEL = "functions"
_is_legal = re.compile(r"[a-zA-Z0-9_-]{1,128}").fullmatch

# OpenAI reserves this namespace for a schema whose messages only its own service can read.
_RENAMED = {"collaboration": "agent_collaboration"}
_RENAMED |= {taken: f"{taken}_{jsontext.digest(taken, 8)}" for taken in _RENAMED.values()}


class Naming(Struct, frozen=True):
    """Maps the caller's tools, calls and tool choice to the names and shapes that the upstream takes."""

    tools: dict[ToolKey, Tool]
    toolbox: Toolbox | None = None  # With a toolbox, every tool is a plain function.
    wraps: bool = False  # Whether even top-level tools go in a namespace.
    search: ToolSearch | None = None

    @property
    def searches_natively(self) -> bool:
        return self.search is not None and self.search.is_native

    def declare(self, tools: Iterable[Tool], *, deferred: bool = False) -> list[Json]:
        """Return the declarations of those of the tools that the conversation offers."""
        if self.toolbox:
            return [
                {"type": "function", "name": f.name, "description": f.description, "parameters": f.parameters}
                | {"strict": False}
                for f in self.toolbox.functions
            ]
        declared: list[Json] = []
        groups: dict[str, Json] = {}
        for tool in {tool.key: tool for tool in tools if tool.key in self.tools}.values():  # The last declaration wins.
            name = self._namespace(tool.namespace)
            if name and name not in groups:
                description = tool.namespace_description or f"The {name} tools."
                groups[name] = {"type": "namespace", "name": name, "description": description, "tools": []}
                declared.append(groups[name])
            (groups[name]["tools"] if name else declared).append(
                _declaration(tool) | ({"defer_loading": True} if deferred else {})
            )
        return declared

    def call(self, call: Call) -> Json:
        if self.toolbox:
            name, arguments = self.toolbox.flatten(call)
            return {"type": "function_call", "call_id": call.call_id, "name": name, "arguments": arguments}
        if call.is_search and self.searches_natively:
            values = jsontext.parse_object(call.input)
            return {"type": "tool_search_call", "call_id": call.call_id, "execution": "client", "arguments": values}
        named = {"call_id": call.call_id, **self._name((call.namespace, call.name))}
        if call.custom:
            return {"type": "custom_tool_call", **named, "input": call.input}
        return {"type": "function_call", **named, "arguments": valid_arguments(call.input)}

    def choice(self, choice: ToolChoice) -> str | Json:
        """Return the `tool_choice`. A plain server takes only the mode, and gets the names in the prompt."""
        if self.toolbox or not choice.only:
            return choice.mode
        entries = [
            {"type": "custom" if self.tools[key].custom else "function", **self._name(key)} for key in choice.only
        ]
        return entries[0] if choice.forced_tool else {"type": "allowed_tools", "mode": choice.mode, "tools": entries}

    def callers_key(self, namespace: str | None, name: str) -> ToolKey:
        """Undo the renaming of a tool that the model has called."""
        sent = namespace_of(namespace), name
        declared = () if self.toolbox else self.tools
        return next((key for key in declared if (namespace_of(self._namespace(key[0])), _legal(key[1])) == sent), sent)

    def _name(self, key: ToolKey) -> Json:
        namespace = self._namespace(key[0])
        return {"name": _legal(key[1])} | ({"namespace": namespace} if namespace else {})

    def _namespace(self, namespace: str | None) -> str | None:
        return _RENAMED.get(namespace, _legal(namespace)) if namespace else TOP_LEVEL if self.wraps else None


def _declaration(tool: Tool) -> Json:
    """Return a tool's declaration without `defer_loading`, which is valid only beside the upstream's own search."""
    if tool.declaration["type"] == TOOL_SEARCH:
        return tool.declaration
    declaration = {key: value for key, value in tool.declaration.items() if key != "defer_loading"}
    declaration["name"] = _legal(tool.name)
    if tool.parameters is not None:
        declaration["parameters"] = schemas.object_schema(tool.parameters)
    return declaration


def _legal(name: str) -> str:
    return name if _is_legal(name) else f"{re.sub(r'[^a-zA-Z0-9_-]', '_', name)[:64]}_{jsontext.digest(name, 8)}"
