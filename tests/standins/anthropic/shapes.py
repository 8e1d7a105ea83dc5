"""The fields that a request may have. The API refuses unknown ones at every depth."""

from tests.standins.base import require
from tests.standins.pictures import check_pdf

ANYTHING = object

# For each object: its required fields, then its optional ones, with their JSON types.
REQUEST = (
    {"model": str, "max_tokens": int, "messages": list},
    {
        "system": str | list,
        "tools": list,
        "tool_choice": dict,
        "thinking": dict,
        "output_config": dict,
        "metadata": dict,
        "stream": bool,
        "stop_sequences": list,
        "service_tier": str,
        "speed": str,
        "cache_control": dict,
        "temperature": ANYTHING,
        "top_p": ANYTHING,
        "top_k": ANYTHING,
    },
)
MESSAGE = ({"role": str, "content": str | list}, {"output_config": dict})
# Each of these is known only with its beta, which is named here without its date.
BETA_FIELDS = {"context_management": "context-management", "safeguards": "dangerous-tool-use"}
TOOL = (
    {"name": str, "input_schema": dict},
    {
        "type": str,
        "description": str,
        "cache_control": dict,
        "strict": bool,
        "defer_loading": bool,
        "eager_input_streaming": bool,
    },
)
SEARCH_TOOL_TYPE = "web_search_20250305"
SEARCH_TOOL = (
    {"type": str, "name": str},
    {"max_uses": int, "allowed_domains": list, "blocked_domains": list, "user_location": dict, "cache_control": dict},
)
MARKER = ({"type": str}, {"ttl": str})
IMAGE_SOURCE = ({"type": str, "media_type": str, "data": str}, {})
NESTED_OPTIONS = {
    "tool_choice": ({"type": str}, {"name": str, "disable_parallel_tool_use": bool}),
    "thinking": ({"type": str}, {"display": str, "budget_tokens": int, "block_binding": dict}),
    "output_config": ({}, {"effort": str, "format": dict}),
    "metadata": ({}, {"user_id": str}),
    "cache_control": MARKER,
}
OUTPUT_FORMAT = ({"type": str, "schema": dict}, {})
_MARKABLE = {"cache_control": dict}
BLOCKS = {
    "text": ({"type": str, "text": str}, _MARKABLE),
    "image": ({"type": str, "source": dict}, _MARKABLE),
    "document": ({"type": str, "source": dict}, _MARKABLE),
    "tool_reference": ({"type": str, "tool_name": str}, _MARKABLE),
    "thinking": ({"type": str, "thinking": str, "signature": str}, {}),
    "redacted_thinking": ({"type": str, "data": str}, {}),
    "tool_use": ({"type": str, "id": str, "name": str, "input": dict}, _MARKABLE),
    "tool_result": ({"type": str, "tool_use_id": str}, {"content": str | list, "is_error": bool, **_MARKABLE}),
}
BLOCKS_OF = {
    "user": ("text", "image", "document", "tool_result"),
    "assistant": ("text", "thinking", "redacted_thinking", "tool_use"),
    "system": ("text",),
}
BLOCKS_OF_A_RESULT = ("text", "image", "document", "tool_reference")


def check_shapes(body, betas):
    allowed = {field for field, beta in BETA_FIELDS.items() if beta in betas}
    _check_fields({key: value for key, value in body.items() if key not in allowed}, REQUEST, "body")
    for name, shape in NESTED_OPTIONS.items():
        if name in body:
            _check_fields(body[name], shape, name)
    if "format" in body.get("output_config", {}):
        _check_fields(body["output_config"]["format"], OUTPUT_FORMAT, "output_config.format")
    for index, tool in enumerate(body.get("tools", [])):
        _check_fields(tool, SEARCH_TOOL if tool.get("type") == SEARCH_TOOL_TYPE else TOOL, f"tools.{index}")
    _check_content(body.get("system", []), BLOCKS_OF["system"], "system")
    for index, message in enumerate(body["messages"]):
        path = f"messages.{index}"
        _check_fields(message, MESSAGE, path)
        require(message["role"] in BLOCKS_OF, f"{path}.role: Input should be 'user', 'assistant' or 'system'")
        require(message["content"], f"{path}: all messages must have non-empty content")
        _check_content(message["content"], BLOCKS_OF[message["role"]], f"{path}.content")


def _check_content(content, allowed_types, path):
    if isinstance(content, str):
        return
    for index, block in enumerate(content):
        where = f"{path}.{index}"
        require(isinstance(block, dict) and block.get("type") in allowed_types, f"{where}: block type not allowed here")
        _check_fields(block, BLOCKS[block["type"]], where)
        if block["type"] == "image":
            _check_fields(block["source"], IMAGE_SOURCE, f"{where}.source")
        if block["type"] == "document":
            check_pdf("data:{media_type};{type},{data}".format_map(block["source"]))
        if block["type"] == "tool_result":
            _check_content(block.get("content", []), BLOCKS_OF_A_RESULT, f"{where}.content")


def _check_fields(value, shape, path):
    required, optional = shape
    require(isinstance(value, dict), f"{path}: Input should be an object")
    for name in required:
        require(name in value, f"{path}.{name}: Field required")
    known = required | optional
    for name, field in value.items():
        require(name in known, f"{path}.{name}: Extra inputs are not permitted")
        require(isinstance(field, known[name]), f"{path}.{name}: Input has the wrong type")
    if "cache_control" in value:
        _check_fields(value["cache_control"], MARKER, f"{path}.cache_control")
