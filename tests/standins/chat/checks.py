"""What Chat servers refuse. Where one would silently lose data instead, the stand-in refuses too."""

import json
import re

from tests.standins.base import Refusal, require
from tests.standins.chat.dialects import DIALECTS, WINDOW
from tests.standins.chat.quirks import DIALECT_CHECKS
from tests.standins.pictures import check_pdf, decode_image

SEARCH_TOOL = "openrouter:web_search"
FIELDS = {
    "model",
    "messages",
    "stream",
    "stream_options",
    "tools",
    "tool_choice",
    "parallel_tool_calls",
    "response_format",
    "reasoning_effort",
    "max_tokens",
    "temperature",
    "top_p",
    "stop",
    "user",
}
EXTRA_FIELDS = {
    "deepseek": {"thinking"},
    "openrouter": {"reasoning", "cache_control", "session_id", "usage", "max_completion_tokens"},
    "vllm": {"max_completion_tokens", "chat_template_kwargs"},
    "llamacpp": {"max_completion_tokens", "chat_template_kwargs"},
    "gemini": {"extra_body"},
    "mistral": {"prompt_cache_key"},
    "moonshot": {"thinking", "prompt_cache_key", "max_completion_tokens"},
    "zai": {"thinking", "tool_stream"},
    "qwen": {"enable_thinking", "thinking_budget", "preserve_thinking"},
}
MISSING_FIELDS = {"mistral": {"stream_options", "user"}}
PART_FIELDS = {"text": {"type", "text"}, "image_url": {"type", "image_url"}, "file": {"type", "file"}}
TAKE_FILES = ("openrouter",)
MESSAGE_FIELDS = {
    "system": {"role", "content"},
    "user": {"role", "content"},
    "assistant": {"role", "content", "tool_calls"},
    "tool": {"role", "content", "tool_call_id", "name"},
}
REPLAY_FIELDS = {
    "vllm": {"reasoning", "reasoning_content"},
    "llamacpp": {"reasoning_content"},
    "ollama": {"reasoning"},
    "lmstudio": {"reasoning", "reasoning_content"},
    "deepseek": {"reasoning_content"},
    "openrouter": {"reasoning", "reasoning_details"},
    "gemini": set(),
    "mistral": set(),
    "moonshot": {"reasoning_content"},
    "zai": {"reasoning_content"},
    "qwen": {"reasoning_content"},
}


def check_request(body, dialect="vllm", *, sees_images=True, window=WINDOW):
    """Raise Refusal where a server of this dialect would refuse."""
    unknown = set(body) - (FIELDS - MISSING_FIELDS.get(dialect, set())) - EXTRA_FIELDS.get(dialect, set())
    require(not unknown, f"unknown fields {sorted(unknown)}")
    require(body.get("model") and body.get("messages"), "model and messages are required")
    require(body.get("max_tokens", 1) in range(1, window + 1), "max_tokens is out of range")
    for index, message in enumerate(body["messages"]):
        _check_message(message, index, dialect, sees_images)
    require(any(message["role"] == "user" for message in body["messages"]), "No user query found in messages")
    _check_pairing(body["messages"])
    _check_tools(body, dialect)
    _check_effort(body, DIALECTS[dialect])
    if check_dialect := DIALECT_CHECKS.get(dialect):
        check_dialect(body)


def image_urls(message):
    parts = message.get("content") if isinstance(message.get("content"), list) else []
    return [part["image_url"]["url"] for part in parts if part["type"] == "image_url"]


def _files(message):
    parts = message["content"] if isinstance(message.get("content"), list) else []
    return [part["file"] for part in parts if part["type"] == "file"]


def _check_message(message, index, dialect, sees_images):
    role, content = message.get("role"), message.get("content")
    require(role in MESSAGE_FIELDS, f"messages.{index}: unknown variant `{role}`")
    require(role != "system" or index == 0, "System message must be at the beginning")
    unknown = set(message) - MESSAGE_FIELDS[role] - (REPLAY_FIELDS[dialect] if role == "assistant" else set())
    require(not unknown, f"messages.{index}: this server does not read {sorted(unknown)}")
    require(content is not None or message.get("tool_calls"), f"messages.{index}: content is required")
    require(message.get("tool_calls") != [], f"messages.{index}.tool_calls: empty array")
    if not isinstance(content, str | None):
        _check_parts(message, index, DIALECTS[dialect])
    for file in _files(message):
        require(role == "user" and dialect in TAKE_FILES, f"messages.{index}: unknown part type")
        check_pdf(file["file_data"])
    for url in image_urls(message):
        require(role == "user", f"messages.{index}: only a user message can hold an image")
        require(sees_images, "image input is not supported by this model")
        inline = re.fullmatch(r"data:([\w/]+);base64,(.*)", url, re.DOTALL)
        require(inline, f"messages.{index}: the image is not inline")
        decode_image(*inline.groups())
    for call in message.get("tool_calls", []):
        _check_call(call, dialect)


def _check_parts(message, index, traits):
    takes_thinking = traits.lists_content and message["role"] == "assistant"
    marker = {"cache_control"} if traits.takes_markers else set()
    attachments = image_urls(message) + _files(message)
    needs_list = takes_thinking or attachments or any(marker & set(part) for part in message["content"])
    require(needs_list, f"messages.{index}: content without an image must be a string")
    for part in message["content"]:
        if not (takes_thinking and part["type"] == "thinking"):
            require(part["type"] in PART_FIELDS, f"messages.{index}: unknown part type")
            require(set(part) <= PART_FIELDS[part["type"]] | marker, f"messages.{index}: unknown fields in a part")


def _check_effort(body, traits):
    effort = body.get("reasoning_effort") or body.get("reasoning", {}).get("effort")
    if effort and traits.efforts is not None and body["model"] == traits.model:
        require(effort in traits.efforts, f"this model has no effort {effort}")


def _check_call(call, dialect):
    require(call.get("id") and call.get("type") == "function", "a tool call needs an id and type 'function'")
    require("extra_content" not in call or dialect == "gemini", "tool_calls: unknown field extra_content")
    try:
        arguments = json.loads(call["function"]["arguments"])
    except (TypeError, ValueError):
        raise Refusal("invalid tool call arguments") from None
    require(isinstance(arguments, dict), "tool call arguments must be an object")


def _check_pairing(messages):
    waiting = []
    for message in [*messages, {"role": "end"}]:
        if message["role"] == "tool":
            require(message.get("tool_call_id") in waiting, "a tool message must answer a preceding tool call")
            waiting.remove(message["tool_call_id"])
            continue
        require(not waiting, f"tool calls must be followed by a tool message each: {waiting}")
        waiting = [call["id"] for call in message.get("tool_calls", [])]
        require(len(set(waiting)) == len(waiting), "duplicate tool call id")


def _check_tools(body, dialect):
    if "tools" not in body:
        require(not {"tool_choice", "parallel_tool_calls"} & set(body), "tool options need `tools` to be set")
        return
    require(body["tools"], "tools: empty array")
    kinds = ("function", SEARCH_TOOL) if dialect == "openrouter" else ("function",)
    require(all(tool.get("type") in kinds for tool in body["tools"]), "tools: only functions are supported")
    functions = [tool["function"] for tool in body["tools"] if tool["type"] == "function"]
    names = [function["name"] for function in functions]
    require(len(set(names)) == len(names), "tool names must be unique")
    for function in functions:
        require(re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", function["name"]), f"invalid tool name {function['name']}")
        require(function.get("parameters", {}).get("type") == "object", "parameters must be of type 'object'")
    choice = body.get("tool_choice", "auto")
    named = isinstance(choice, dict) and choice.get("function", {}).get("name") in names
    require(named or choice in ("auto", "none", "required"), "invalid tool_choice")
