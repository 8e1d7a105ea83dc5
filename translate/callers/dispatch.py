"""The one fixed function through which a model calls the tools that a search has found.

The caller never sees it: a call is unwrapped on its way out, and wrapped again when it comes back in the history.
"""

import re

import msgspec
from msgspec import Raw
from msgspec.structs import replace

from translate.core import jsontext
from translate.core.conversation import Call, Conversation, Tool, ToolKey
from translate.core.jsontext import Json
from translate.core.toolbox import description_of, object_text, schema_of

SEARCH_SCHEMA: Json = {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]}
_SCHEMA: Json = {
    "type": "object",
    "properties": {
        "name": {"type": "string", "description": "The tool's name, exactly as the search gave it."},
        "arguments": {
            "type": "object",
            "description": "The tool's arguments, as its `parameters` describe them.",
            "additionalProperties": True,
        },
    },
    "required": ["name", "arguments"],
}
_POSITIVE_WHOLE_NUMBER = re.compile(r"([1-9][0-9]{0,8})(\.0*)?")

_fields = msgspec.json.Decoder(dict[str, Raw])  # Raw values keep every number as the model wrote it.
_string = msgspec.json.Decoder(str)


def function_tool(name: str, description: str, parameters: Json) -> Tool:
    declaration = {"type": "function", "name": name, "description": description, "parameters": parameters}
    return Tool(name, description, parameters, declaration | {"strict": False})


def dispatcher(name: str, search_name: str) -> Tool:
    description = (
        f"Runs a tool that {search_name} has found. Found tools never join your list of tools, so this is the only "
        f"way to call them. If instructions name a tool that you do not have, look for it with {search_name} first."
    )
    return function_tool(name, description, _SCHEMA)


def full_name(key: ToolKey) -> str:
    return ".".join(filter(None, key))


def definition(tool: Tool) -> Json:
    return {"name": full_name(tool.key), "description": description_of(tool), "parameters": schema_of(tool)}


def tool_named(name: str, tools: dict[ToolKey, Tool]) -> Tool | None:
    """Return the one tool that a model means by its full name, its flat name or its bare name."""
    for spell in (full_name, lambda key: "__".join(filter(None, key)), lambda key: key[1]):
        if matches := [tool for key, tool in tools.items() if spell(key) == name]:
            return matches[0] if len(matches) == 1 else None
    return None


def unwrap(arguments: str) -> tuple[str, str]:
    """Return the name and the input of the inner call, given the JSON object with which the dispatcher was called.

    Models also write the inner arguments as a string, or beside the name.
    """
    fields = jsontext.decode(_fields, arguments.encode())
    name = _text_of(fields.pop("name", Raw(b'""')))
    return name, _text_of(fields["arguments"]) if "arguments" in fields else jsontext.dumps(fields)


def as_model_sees(call: Call, conversation: Conversation) -> Call:
    """Return a call of the caller's as it is replayed: through the dispatcher, unless its tool is declared."""
    search, key = conversation.search, (call.namespace, call.name)
    if not (search and search.dispatcher) or key in conversation.tools:
        return call
    text = jsontext.dumps({"input": call.input}) if call.custom else object_text(call.input)
    wrapped = jsontext.dumps({"name": full_name(key), "arguments": Raw(text) if text else call.input})
    return replace(call, name=search.dispatcher.name, namespace=None, input=wrapped, custom=False)


def search_input(arguments: str | Json | None) -> str:
    """Return the arguments of a search in their one spelling. Codex finds nothing if `limit` is not an integer."""
    given = (jsontext.parse_object(arguments) if isinstance(arguments, str) else arguments) or {}
    values = {key: given[key] for key in sorted(given) if key != "limit"}
    limit = _POSITIVE_WHOLE_NUMBER.fullmatch(str(given.get("limit")))
    return jsontext.dumps(values | ({"limit": int(limit[1])} if limit else {}))


def is_readable(text: str, tool: Tool) -> bool:
    """Return whether an inner call's input has the form that its tool takes. A custom tool also takes bare text."""
    if not tool.custom:
        return object_text(text) is not None
    values = jsontext.parse_object(text)
    return values is None or isinstance(values.get("input"), str)


def search_for(name: str) -> str:
    """Return the arguments of a search for a tool's name. Codex finds nothing for a full name left in one piece."""
    return jsontext.dumps({"query": re.sub(r"[._]+", " ", name)})


def _text_of(value: Raw) -> str:
    """Return the content of a JSON string, or the JSON text of any other value."""
    data = bytes(value)
    return jsontext.decode(_string, data) if data.startswith(b'"') else data.decode()
