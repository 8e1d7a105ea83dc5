"""What one server refuses and the others take."""

import itertools
import re

from tests.standins.base import require
from tests.standins.chat.signatures import (
    SKIP_VALIDATION,
    encrypted_reasoning,
    reasoning_format,
    signature,
    signed_call_prefix,
    text_of,
)

TURNS = ("user", "assistant")
UNIONS = ("anyOf", "oneOf", "allOf")


def _assistant_messages(body):
    return [message for message in body["messages"] if message["role"] == "assistant"]


def _only(fields, value, where):
    require(isinstance(value, dict) and set(value) <= fields, f"{where}: unknown fields in {value}")


def _thinks(body):
    return body.get("thinking", {}).get("type") != "disabled" and body.get("enable_thinking", True)


def _has_reasoning_of_earlier_turns(body):
    last_user = max(index for index, message in enumerate(body["messages"]) if message["role"] == "user")
    return any(message.get("reasoning_content") for message in body["messages"][:last_user])


def _check_turn_taking(body):
    """Mistral's template leaves calls and results out of the count."""
    for before, after in itertools.pairwise(message["role"] for message in body["messages"]):
        require((before, after) != ("tool", "user"), "Unexpected role 'user' after role 'tool'")
    turns = [message for message in body["messages"] if message["role"] in TURNS and "tool_calls" not in message]
    for message, role in zip(turns, itertools.cycle(TURNS)):
        require(message["role"] == role, "conversation roles must alternate")
    for message in _assistant_messages(body):
        said = text_of(message.get("content")) or message.get("tool_calls")
        require(said, "Assistant message must have either content or tool_calls")


def _check_llamacpp(body):
    require(body["messages"][-1]["role"] != "assistant", "a trailing assistant message would be taken as a prefill")


def _check_lmstudio(body):
    require(isinstance(body.get("tool_choice", "auto"), str), "Invalid tool_choice type: 'object'")


def _check_deepseek(body):
    require(body.get("response_format", {}).get("type") != "json_schema", "This response_format type is unavailable")
    if not _thinks(body):
        return
    require(body.get("tool_choice", "auto") in ("auto", "none"), "Thinking mode does not support this tool_choice")
    for message in _assistant_messages(body) if "tools" in body else []:
        require(isinstance(message.get("reasoning_content"), str), "`reasoning_content` must be passed back to the API")


def _check_openrouter(body):
    require("reasoning" not in body or "reasoning_effort" not in body, "give only one of the two effort fields")
    for message in _assistant_messages(body):
        details = message.get("reasoning_details", [])
        signed = any(call["id"].startswith(signed_call_prefix(body)) for call in message.get("tool_calls", []))
        require(details or not signed, "reasoning_details must be preserved")
        text, sealed = "", encrypted_reasoning(body)
        for detail in details:
            require(detail.get("format") in (None, reasoning_format(body)), "reasoning_details of another vendor")
            require(detail.get("data", sealed) == sealed, "invalid encrypted reasoning")
            text += detail.get("text") or ""
            if detail.get("signature"):
                require(detail["signature"] == signature(body, text), "invalid signature in reasoning_details")
                text = ""
        require(not text, "reasoning_details lack their signature")


def thinking_config(body):
    return body.get("extra_body", {}).get("google", {}).get("thinking_config")


def _check_gemini(body):
    if (config := thinking_config(body)) is not None:
        _only({"include_thoughts", "thinking_level", "thinking_budget"}, config, "thinking_config")
        require("reasoning_effort" not in body, "Expected one of either `reasoning_effort` or `thinking_config`")
    for first_call in (message["tool_calls"][0] for message in _assistant_messages(body) if "tool_calls" in message):
        presented = first_call.get("extra_content", {}).get("google", {}).get("thought_signature")
        require(presented, "Function call is missing a thought_signature")
        valid = (signature(body, first_call["function"]["name"]), SKIP_VALIDATION)
        require(presented in valid, "Corrupted thought signature")


def _check_mistral(body):
    _check_turn_taking(body)
    for tool in body.get("tools", []):
        _only({"type", "function"}, tool, "tools")
        _only({"name", "description", "parameters", "strict"}, tool["function"], "tools.function")
    for message in _assistant_messages(body):
        for call in message.get("tool_calls", []):
            _only({"id", "type", "function", "index"}, call, "tool_calls")
            require(re.fullmatch(r"[a-zA-Z0-9]{9}", call["id"]), "Tool call id must be a-z, A-Z, 0-9, of length 9")
        parts = message["content"] if isinstance(message.get("content"), list) else []
        thoughts = [part for part in parts if part["type"] == "thinking"]
        require(len(thoughts) <= 1, "thinking must return as one chunk")
        for thought in thoughts:
            _only({"type", "thinking", "signature", "closed"}, thought, "thinking")
            require(isinstance(thought["thinking"], list), "thinking: Input should be a valid list")


def _check_moonshot(body):
    _only({"type", "keep"}, body.get("thinking", {}), "thinking")
    require(body.get("tool_choice") != "required", "tool_choice 'required' is not supported")
    for tool in body.get("tools", []):
        _check_moonshot_schema(tool["function"]["parameters"], is_root=True)
    for message in _assistant_messages(body):
        # Reports disagree on an empty text, and this stand-in never sends one, so it takes none.
        require(message.get("reasoning_content") or not _thinks(body), "reasoning_content is missing")
        require(message.get("content") != "" or "tool_calls" not in message, "text content is empty")


def _check_moonshot_schema(schema, is_root=False):
    if not isinstance(schema, dict):
        return
    require(not {"type", "$ref"} <= set(schema), "schema: type is not allowed beside $ref")
    require(is_root or not {"type", "anyOf"} <= set(schema), "schema: type belongs in the items of anyOf")
    require(not isinstance(schema.get("items"), list), "schema: items must be an object")
    for name, field in schema.get("properties", {}).items():
        require(isinstance(field, dict) and set(field) & {"type", "$ref", *UNIONS}, f"schema: {name} has no type")
    named = [inner for key in ("properties", "$defs", "definitions") for inner in schema.get(key, {}).values()]
    members = [inner for key in UNIONS for inner in schema.get(key, [])]
    for inner in (*named, *members, schema.get("items"), schema.get("additionalProperties")):
        _check_moonshot_schema(inner)


def _check_zai(body):
    thinking = body.get("thinking", {})
    _only({"type", "clear_thinking"}, thinking, "thinking")
    if _thinks(body) and _has_reasoning_of_earlier_turns(body):
        require(thinking.get("clear_thinking") is False, "earlier reasoning is lost without clear_thinking: false")


def _check_qwen(body):
    if _thinks(body) and _has_reasoning_of_earlier_turns(body):
        require(body.get("preserve_thinking"), "earlier reasoning is lost without preserve_thinking")


DIALECT_CHECKS = {
    "llamacpp": _check_llamacpp,
    "lmstudio": _check_lmstudio,
    "deepseek": _check_deepseek,
    "openrouter": _check_openrouter,
    "gemini": _check_gemini,
    "mistral": _check_mistral,
    "moonshot": _check_moonshot,
    "zai": _check_zai,
    "qwen": _check_qwen,
}
