"""Tools and their names on the way to a Responses upstream."""

import re
from collections.abc import Iterable

from msgspec import Struct

from translate import schemas
from translate.conversation import Call, Tool, ToolChoice, ToolKey
from translate.jsontext import Json
from translate.responses.tools import namespace_of
from translate.tools import Toolbox, valid_arguments

TOP_LEVEL = "functions"
_LONGEST_NAME = 128

# OpenAI reserves this namespace for a schema whose messages only its own service can read.
_RENAMED = {"collaboration": "agent_collaboration"}
_RESTORED = {sent: original for original, sent in _RENAMED.items()}


def callers_namespace(sent: str | None) -> str | None:
    return namespace_of(_RESTORED.get(sent or "", sent))


class Naming(Struct, frozen=True):
    """With a toolbox, every tool is a plain function. `wraps` puts even top-level tools in a namespace."""

    tools: dict[ToolKey, Tool]
    toolbox: Toolbox | None = None
    wraps: bool = False

    def declare(self, tools: Iterable[Tool]) -> list[Json]:
        if self.toolbox:
            return [
                {"type": "function", "name": f.name, "description": f.description, "parameters": f.parameters}
                | {"strict": False}
                for f in self.toolbox.functions
            ]
        declared: list[Json] = []
        groups: dict[str, Json] = {}
        for tool in tools:
            name = self._namespace(tool.namespace)
            if name and name not in groups:
                description = tool.namespace_description or f"The {name} tools."
                groups[name] = {"type": "namespace", "name": name, "description": description, "tools": []}
                declared.append(groups[name])
            (groups[name]["tools"] if name else declared).append(_declaration(tool))
        return declared

    def call(self, call: Call) -> Json:
        named = {"call_id": call.call_id, **self._name((call.namespace, call.name))}
        if self.toolbox:
            return {"type": "function_call", **named, "arguments": self.toolbox.arguments_of(call)}
        if call.custom:
            return {"type": "custom_tool_call", **named, "input": call.input}
        return {"type": "function_call", **named, "arguments": valid_arguments(call.input)}

    def choice(self, choice: ToolChoice) -> str | Json:
        """A plain server takes only the mode, and gets the names in words."""
        if self.toolbox or not choice.only:
            return choice.mode
        entries = [
            {"type": "custom" if self.tools[key].custom else "function", **self._name(key)} for key in choice.only
        ]
        return entries[0] if choice.forced_tool else {"type": "allowed_tools", "mode": choice.mode, "tools": entries}

    def _name(self, key: ToolKey) -> Json:
        if self.toolbox:
            return {"name": self.toolbox.name_of(key)}
        namespace, name = self._namespace(key[0]), key[1]
        if key not in self.tools:  # A model may once have made this name up, and the history has it for good.
            namespace, name = namespace and _legal(namespace), _legal(name)
        return {"name": name} | ({"namespace": namespace} if namespace else {})

    def _namespace(self, namespace: str | None) -> str | None:
        return _RENAMED.get(namespace, namespace) if namespace else TOP_LEVEL if self.wraps else None


def _declaration(tool: Tool) -> Json:
    """A deferred tool would need the search that no route serves."""
    declaration = {key: value for key, value in tool.declaration.items() if key != "defer_loading"}
    if tool.parameters is not None:
        declaration["parameters"] = schemas.object_schema(tool.parameters)
    return declaration


def _legal(name: str) -> str:
    return re.sub(r"[^a-zA-Z0-9_-]", "_", name)[:_LONGEST_NAME]
