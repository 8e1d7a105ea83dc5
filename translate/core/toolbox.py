"""The caller's tools as plain functions with flat names, for upstreams that have nothing else, and the way back."""

import re
from collections.abc import Iterable

from msgspec import Struct

from translate.core import jsontext, schemas
from translate.core.conversation import Call, Tool, ToolKey
from translate.core.jsontext import Json

NAME_LIMIT = 64
_is_legal_name = re.compile(r"[a-zA-Z0-9_-]+").fullmatch

_RAW_TEXT_SCHEMA: Json = {
    "type": "object",
    "properties": {"input": {"type": "string", "description": "The tool's whole input, as raw text."}},
    "required": ["input"],
    "additionalProperties": False,
}
# Codex tells the model not to use JSON for a custom tool, which is wrong once the tool is a function.
_FREEFORM_ADVICE = re.compile(r"\s*This is a FREEFORM tool[^.]*\.")
_PATCH_EXAMPLE = """Example:
*** Begin Patch
*** Update File: src/greet.py
@@ def greet():
-    print("Hi")
+    print("Hello")
*** Add File: NOTES.md
+Every line of a new file starts with a plus sign.
*** End Patch"""


class Function(Struct, frozen=True):
    """One of the caller's tools as a plain function."""

    name: str
    description: str
    parameters: Json
    tool: Tool
    aliases: dict[str, str]  # Maps the caller's property names to those in `parameters`, where they differ.


class Toolbox:
    """Converts the caller's tools and past calls to plain functions, and the model's calls back."""

    def __init__(self, tools: Iterable[Tool], prefix: str = "") -> None:
        self.prefix = prefix  # It starts every name that the model sees, and counts towards the limit on its length.
        self._by_name: dict[str, Function] = {}
        self._by_key: dict[ToolKey, Function] = {}
        introduced: set[str | None] = set()
        for tool in tools:
            function = _as_function(tool, self.name_of(tool.key), introduces_namespace=tool.namespace not in introduced)
            self._by_name[function.name] = self._by_key[tool.key] = function
            introduced.add(tool.namespace)

    @property
    def functions(self) -> list[Function]:
        return list(self._by_name.values())

    def name_of(self, key: ToolKey) -> str:
        """Return the name by which the model knows a tool.

        History may name tools that are no longer declared; they keep the name that they had.
        """
        if function := self._by_key.get(key):
            return function.name
        namespace, name = key
        flat = self.prefix + (f"{namespace}__{name}" if namespace else name)
        if len(flat) <= NAME_LIMIT and _is_legal_name(flat) and flat not in self._by_name:
            return flat
        # The tool's own name says more than its namespace, so that is shortened first.
        room = NAME_LIMIT - len(self.prefix) - 9
        group = (namespace or "")[: max(0, room - len(name) - 2)]
        stem = re.sub(r"[^a-zA-Z0-9_-]", "_", f"{group}__{name}" if group else name)[:room]
        return f"{self.prefix}{stem}_{jsontext.digest(key, 8)}"

    def flatten(self, call: Call) -> tuple[str, str]:
        """Return a past call's name, and its input as the text of a JSON object, however broken that call was."""
        key = call.namespace, call.name
        function = self._by_key.get(key)
        name = function.name if function else self.name_of(key)
        if call.custom:
            return name, jsontext.dumps({"input": call.input})
        if function and function.aliases and (arguments := jsontext.parse_object(call.input)):
            return name, jsontext.dumps(schemas.rename_keys(arguments, function.aliases))
        return name, valid_arguments(call.input)

    def function_named(self, name: str) -> Function | None:
        return self._by_name.get(name)

    def with_callers_properties(self, tool: Tool, arguments: str) -> str:
        """Give the arguments of a call the property names that the caller declared."""
        aliases = self._by_key[tool.key].aliases
        if not (aliases and (values := jsontext.parse_object(arguments))):
            return arguments
        return jsontext.dumps(schemas.rename_keys(values, {alias: name for name, alias in aliases.items()}))


def object_text(arguments: str) -> str | None:
    """Return a call's arguments as the text of a JSON object, or None if they are something else.

    Nothing at all and `null` both mean that there are no arguments.
    """
    if jsontext.is_object(arguments):
        return arguments
    if arguments.strip() in ("", "null"):
        return "{}"
    values = jsontext.parse_object(arguments)  # This also reads half a surrogate pair.
    return None if values is None else jsontext.dumps(values)


def valid_arguments(text: str) -> str:
    """Return a past call's arguments as the text of a JSON object, wrapping any that cannot be parsed."""
    return object_text(text) or jsontext.dumps({"unparsed_arguments": text})


def description_of(tool: Tool) -> str:
    """Return the description that a tool has as a plain function."""
    return _describe_custom(tool) if tool.custom else tool.description


def schema_of(tool: Tool) -> Json:
    """Return the parameters that a tool has as a plain function."""
    return _RAW_TEXT_SCHEMA if tool.custom else schemas.object_schema(tool.parameters)


def _as_function(tool: Tool, name: str, *, introduces_namespace: bool) -> Function:
    description = description_of(tool)
    if introduces_namespace and tool.namespace_description:
        description = f"{description}\n\nAbout the {tool.namespace} tools: {tool.namespace_description}".lstrip()
    schema = schema_of(tool)
    aliases = schemas.property_aliases(schema)
    return Function(name, description, schemas.with_aliases(schema, aliases) if aliases else schema, tool, aliases)


def _describe_custom(tool: Tool) -> str:
    paragraphs = [
        _FREEFORM_ADVICE.sub("", tool.description),
        "Pass the raw text as the string argument `input`.",
        tool.grammar and f"The text must follow this grammar:\n{tool.grammar.strip()}",
        _PATCH_EXAMPLE if tool.name == "apply_patch" else None,
    ]
    return "\n\n".join(filter(None, paragraphs))
