"""What is refused in a request's history."""

import json
import re

from tests.standins.base import require
from tests.standins.pictures import check_pdf, decode_image
from tests.standins.responses.flavours import FLAVOURS, PLAIN, PLAN
from tests.standins.responses.seals import seal
from tests.standins.responses.tools import NAME, declared_tools

LONGEST_ID = 64
CALLS = ("function_call", "custom_tool_call", "tool_search_call")
OUTPUT_OF = {
    "function_call_output": "function_call",
    "custom_tool_call_output": "custom_tool_call",
    "tool_search_output": "tool_search_call",
}

# For each type of item: the prefix of its id, its required fields, then its optional ones.
SHAPES = {
    "message": ("msg_", {"role", "content"}, {"phase", "status"}),
    "reasoning": ("rs_", {"summary"}, {"content", "encrypted_content"}),
    "function_call": ("fc_", {"call_id", "name", "arguments"}, {"namespace", "status", "encrypted_function_args"}),
    "custom_tool_call": ("ctc_", {"call_id", "name", "input"}, {"namespace", "status"}),
    "function_call_output": ("fc", {"call_id", "output"}, set()),
    "custom_tool_call_output": ("ctc", {"call_id", "output"}, set()),
    "web_search_call": ("ws_", set(), {"action", "status"}),
    "additional_tools": ("at_", {"role", "tools"}, set()),
    "tool_search_call": ("tsc_", {"call_id", "arguments"}, {"execution", "status"}),
    "tool_search_output": ("tso_", {"call_id", "tools"}, {"execution", "status"}),
}
INPUT_PARTS = ("input_text", "input_image", "input_file")
ASSISTANT_PARTS = ("output_text", "refusal")


def check_items(body, flavour, account):
    items = body["input"]
    for index, item in enumerate(items):
        path = f"input[{index}]"
        require(kind(item) in FLAVOURS[flavour].items, f"{path}: unsupported item type {kind(item)}")
        _check_shape(item, path)
        match kind(item):
            case "message":
                require(item["role"] in FLAVOURS[flavour].roles, f"{path}: {item['role']} messages are not allowed")
                require(item["role"] == "assistant" or not item.get("phase"), f"{path}: Unknown parameter: phase")
                _check_parts(item["content"], ASSISTANT_PARTS if item["role"] == "assistant" else INPUT_PARTS, path)
            case "reasoning" if flavour == PLAIN:
                require(not item.get("encrypted_content"), f"{path}: Encrypted content is not supported")
            case "reasoning":
                _check_reasoning(item, items[index + 1 : index + 2], account, path)
            case "function_call" | "custom_tool_call":
                _check_call(item, body, flavour, path)
            case "function_call_output" | "custom_tool_call_output":
                _check_parts(item["output"], INPUT_PARTS, path)
            case "additional_tools":
                require(item["role"] == "developer", f"{path}.role: should be 'developer'")
    ids = [item["id"] for item in items if item.get("id")]
    require(len(set(ids)) == len(ids), "Duplicate item found with the same id")
    _check_pairing(items)


def kind(item):
    return item.get("type", "message")


def image_urls(body):
    items = body["input"] if isinstance(body["input"], list) else []
    contents = [item.get("content") or item.get("output") for item in items]
    parts = [part for content in contents if isinstance(content, list) for part in content]
    return [part["image_url"] for part in parts if part["type"] == "input_image"]


def _check_shape(item, path):
    prefix, required, optional = SHAPES[kind(item)]
    missing = sorted(name for name in required if item.get(name) is None)
    require(not missing, f"{path}: Missing required parameter: {missing}")
    unknown = sorted(set(item) - required - optional - {"type", "id"})
    require(not unknown, f"{path}: Unknown parameter: {unknown}")
    if item.get("id") is not None:
        require(item["id"].startswith(prefix), f"{path}.id: Expected an ID that begins with '{prefix}'")
        require(len(item["id"]) <= LONGEST_ID, f"{path}.id: string too long")
    if "call_id" in item:
        require(1 <= len(item["call_id"]) <= LONGEST_ID, f"{path}.call_id: string too long or empty")


def _check_parts(content, allowed, path):
    for part in [] if isinstance(content, str) else content:
        require(part.get("type") in allowed, f"{path}: Invalid value: '{part.get('type')}'")
        if part["type"].endswith("_text"):
            require(isinstance(part.get("text"), str), f"{path}: Missing required parameter: text")
        if part["type"] == "input_file":
            require(part.get("filename"), f"{path}: Missing required parameter: filename")
            check_pdf(part["file_data"])
        if part["type"] == "input_image":
            inline = re.fullmatch(r"data:([^;]+);base64,(.*)", part.get("image_url") or "", re.DOTALL)
            require(inline, f"{path}: this stand-in fetches no image")
            decode_image(*inline.groups())
            require(part.get("detail", "auto") in ("auto", "low", "high", "original"), f"{path}.detail: invalid value")


def _check_reasoning(item, following, account, path):
    require(not item.get("content"), f"{path}.content: array too long. Expected an array with maximum length 0")
    require(all(part.get("type") == "summary_text" for part in item["summary"]), f"{path}.summary: invalid part")
    if item.get("encrypted_content") is None:
        require(not item.get("id"), f"Item with id '{item.get('id')}' not found")
        return
    genuine = item["encrypted_content"] == seal(account, item.get("id") or "")
    require(genuine, f"{path}: The encrypted content could not be verified")
    require(any(map(_is_model_output, following)), f"{path} was provided without its required following item")


def _is_model_output(item):
    return item.get("role") == "assistant" or kind(item) in (*CALLS, "reasoning", "web_search_call")


def _check_call(item, body, flavour, path):
    require(NAME.fullmatch(item["name"]), f"{path}.name: string does not match pattern")
    if flavour == PLAIN:
        require("namespace" not in item, f"{path}: Unknown parameter: namespace")
        require(_is_json(item["arguments"]), f"{path}.arguments: Failed to parse tool call arguments as JSON")
    if flavour == PLAN and not item.get("namespace"):
        homes = [namespace for namespace, name in declared_tools(body) if name == item["name"]]
        require(not homes or None in homes, f"{path}: Missing namespace for call '{item['name']}'")


def _is_json(text):
    try:
        json.loads(text)
    except ValueError:
        return False
    return True


def _check_pairing(items):
    waiting = {}
    for item in items:
        if kind(item) in CALLS:
            require(item["call_id"] not in waiting, f"Duplicate call_id {item['call_id']}")
            waiting[item["call_id"]] = kind(item)
        elif kind(item) in OUTPUT_OF:
            called = waiting.pop(item["call_id"], None)
            require(called == OUTPUT_OF[kind(item)], f"No tool call found for output with call_id {item['call_id']}")
    require(not waiting, f"No tool output found for call {list(waiting)}")
