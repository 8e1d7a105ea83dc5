"""The tools that a request declares, and what is refused among them."""

import json
import re

from tests.standins.base import require
from tests.standins.responses.flavours import FLAVOURS, PLAIN

NAME = re.compile(r"[a-zA-Z0-9_-]{1,128}")
FLAT_NAME = re.compile(r"[a-zA-Z0-9_-]{1,64}")
CALLABLE = ("function", "custom")
DEFAULT_NAMESPACE = "functions"
RESERVED_NAMESPACE = "collaboration"
RESERVED_TOOLS = ("spawn_agent", "send_message", "followup_task")

# For each type of tool: its required fields, then its optional ones.
FIELDS = {
    "function": ({"type", "name"}, {"description", "parameters", "strict", "defer_loading", "output_schema"}),
    "custom": ({"type", "name"}, {"description", "format", "defer_loading"}),
    "namespace": ({"type", "name", "description", "tools"}, set()),
}


def declared_tools(body):
    """Return every callable tool by (namespace, name). The last declaration wins."""
    found = {}
    for tool in (tool for tools in _tool_lists(body) for tool in tools):
        if tool["type"] == "namespace":
            found |= {(tool["name"], member["name"]): member for member in tool["tools"]}
        elif tool["type"] in CALLABLE:
            found[None, tool["name"]] = tool
    return found


def check_tools(body, flavour):
    for tool in body.get("tools") or []:
        require(tool.get("type") in FLAVOURS[flavour].top_level_tools, f"tools: unsupported type {tool.get('type')}")
    for tools in _tool_lists(body):
        _check_list(tools, FLAT_NAME if flavour == PLAIN else NAME)
    searches = any(tool["type"] == "tool_search" for tool in body.get("tools") or [])
    for (namespace, name), tool in declared_tools(body).items():
        require(searches or not tool.get("defer_loading"), f"{name}: deferred tools require tool_search")
        if namespace == RESERVED_NAMESPACE and name in RESERVED_TOOLS:
            marked = '"encrypted": true' in json.dumps(tool.get("parameters"))
            require(marked, f"Function '{namespace}.{name}' is reserved for use by this model")
    _check_choice(body)


def _tool_lists(body):
    items = body["input"] if isinstance(body["input"], list) else []
    added = [item["tools"] for item in items if item.get("type") in ("additional_tools", "tool_search_output")]
    return [body.get("tools") or [], *added]


def _check_list(tools, pattern):
    named = [tool for tool in tools if tool["type"] in FIELDS]
    require(len({(tool["type"] == "namespace", tool.get("name")) for tool in named}) == len(named), "duplicate tool")
    for tool in named:
        required, optional = FIELDS[tool["type"]]
        require(required <= set(tool), f"Missing required parameter of a tool: {sorted(required - set(tool))}")
        require(set(tool) <= required | optional, f"Unknown tool parameter: {sorted(set(tool) - required - optional)}")
        require(pattern.fullmatch(tool["name"]), f"Invalid tool name {tool['name']!r}")
        if tool["type"] == "namespace":
            require(tool["tools"], f"{tool['name']}.tools: empty array")
            require(all(member["type"] in CALLABLE for member in tool["tools"]), "a namespace holds only tools")
            _check_list(tool["tools"], pattern)
        elif tool.get("parameters"):
            require(tool["parameters"].get("type") == "object", f"{tool['name']}: the schema must be of type object")


def _check_choice(body):
    choice = body.get("tool_choice") or "auto"
    tools = declared_tools(body)
    if isinstance(choice, str):
        require(choice in ("auto", "none", "required"), "tool_choice: invalid value")
        require(choice != "required" or tools or body.get("tools"), "tool_choice 'required' needs tools")
        return
    for wanted in choice["tools"] if choice["type"] == "allowed_tools" else [choice]:
        if wanted["type"] in CALLABLE:
            namespace = wanted.get("namespace")
            places = [namespace] if namespace else [None, DEFAULT_NAMESPACE]
            kinds = [tools[place, wanted["name"]]["type"] for place in places if (place, wanted["name"]) in tools]
            require(wanted["type"] in kinds, f"Tool choice '{wanted['name']}' not found in 'tools' parameter")
