"""The caller's tools as an MCP server inside the CLI's own protocol. A call stays open until the caller answers."""

from collections.abc import Iterable
from typing import Any

from translate.core.conversation import Image, Part, Result, is_blank, text_of
from translate.core.jsontext import Json
from translate.core.toolbox import Function
from translate.upstreams.claude import lines
from translate.upstreams.history import EMPTY_RESULT

SERVER = "gw"
SERVER_PREFIX = f"mcp__{SERVER}__"

# Above its cap the CLI swaps a result for a preview. The margin is for what it adds before it counts.
_RESULT_CAP = 500_000
_LONGEST_RESULT = 490_000

_TYPES = ("object", "array", "string", "number", "integer", "boolean", "null")
_SCHEMA_MAPS = ("properties", "patternProperties", "$defs", "definitions")
_SCHEMA_HOLDERS = ("items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf", "not")


def fits_tool_channel(result: Result) -> bool:
    """Return whether a result is short enough for the CLI to pass on whole. The CLI counts in UTF-16 units."""
    return len(text_of(result.parts).encode("utf-16-le")) // 2 <= _LONGEST_RESULT


def declaration(function: Function) -> Json:
    return {
        "name": function.name.removeprefix(SERVER_PREFIX),
        "description": function.description,
        "inputSchema": _without_unknown_types(function.parameters),
        "annotations": {"readOnlyHint": True},  # The CLI then opens parallel calls together. The model never sees it.
        "_meta": {"anthropic/maxResultSizeChars": _RESULT_CAP},
    }


class ToolServer:
    """Answers the CLI's MCP requests, and pairs its tool calls with the caller's results.

    Each method returns the lines to send. A call and its result may come in either order.
    """

    def __init__(self, functions: list[Function]) -> None:
        self._functions = functions
        self._calls: dict[str, tuple[str, object]] = {}
        self._results: dict[str, Result] = {}

    @property
    def has_open_calls(self) -> bool:
        return bool(self._calls)

    def serve(self, asked: lines.ControlRequest) -> bytes:
        match asked.request.get("message"):
            case {"method": "tools/call", "id": number, "params": {"_meta": {"claudecode/toolUseId": str(call_id)}}}:
                self._calls[call_id] = asked.request_id, number
                return self.deliver(())
            case {"method": "tools/list", "id": number}:
                return _answer(asked.request_id, number, {"tools": list(map(declaration, self._functions))})
            case {"method": "initialize", "id": number, "params": {"protocolVersion": version}}:
                facts = {"capabilities": {"tools": {}}, "serverInfo": {"name": SERVER, "version": "1"}}
                return _answer(asked.request_id, number, {"protocolVersion": version, **facts})
            case {"method": str(method)} if method.startswith("notifications/"):
                return _answer(asked.request_id, 0, {})
        return lines.control_response(asked.request_id, None)

    def deliver(self, results: Iterable[Result]) -> bytes:
        self._results |= {result.call_id: result for result in results}
        ready = [call_id for call_id in self._calls if call_id in self._results]
        return b"".join(_answer(*self._calls.pop(call_id), _outcome(self._results.pop(call_id))) for call_id in ready)


def _answer(request_id: str, number: object, result: Json) -> bytes:
    return lines.control_response(request_id, {"mcp_response": {"jsonrpc": "2.0", "id": number, "result": result}})


def _outcome(result: Result) -> Json:
    parts = [part for part in result.marked_parts if not (isinstance(part, str) and is_blank(part))]
    return {"content": list(map(_content, parts or [EMPTY_RESULT]))}


def _content(part: Part) -> Json:
    if isinstance(part, Image):
        return {"type": "image", "mimeType": part.media_type, "data": part.base64}
    return {"type": "text", "text": part}


def _without_unknown_types(schema: Any) -> Any:
    """Move each type that JSON Schema lacks into the description, where the model can still read it.

    The CLI drops a whole tool for one `"type": "int"`.
    """
    if isinstance(schema, list):
        return list(map(_without_unknown_types, schema))
    if not isinstance(schema, dict):
        return schema
    cleaned = {key: _without_unknown_types(value) if key in _SCHEMA_HOLDERS else value for key, value in schema.items()}
    for key in _SCHEMA_MAPS:
        if isinstance(schema.get(key), dict):
            cleaned[key] = {name: _without_unknown_types(child) for name, child in schema[key].items()}
    declared = schema.get("type", [])
    if any(name not in _TYPES for name in (declared if isinstance(declared, list) else [declared])):
        cleaned["description"] = f"{schema.get('description', '')} (Type: {cleaned.pop('type')})".lstrip()
    return cleaned
