"""Everything for which the Messages API answers 400."""

import re

from tests.standins.anthropic.models import MODELS
from tests.standins.anthropic.prompt import THINKING, prompt_blocks, turns
from tests.standins.anthropic.schemas import check_input_schema, check_strict_schemas
from tests.standins.anthropic.shapes import check_shapes
from tests.standins.anthropic.signatures import check_thinking
from tests.standins.base import require
from tests.standins.pictures import decode_image, longest_side
from tests.standins.script import Trouble

CURRENT_VERSION = "2026-10-21"
VERSIONS = (CURRENT_VERSION, "2023-06-01")
BINDING_BETA = "thinking-binding-controls-2026-08-01"
DEFAULT_ACCOUNT = "dummy-anthropic-key"


def check_request(body, headers=None, *, models=MODELS, account=DEFAULT_ACCOUNT):
    """Raise Refusal where the API would refuse. Header names are in lower case; None stands for good headers."""
    headers = {"anthropic-version": CURRENT_VERSION} if headers is None else headers
    check_version(headers)
    check_shapes(body, headers.get("anthropic-beta", ""))
    require(body["model"] in models, f"model: {body['model']}", Trouble.UNKNOWN_MODEL)
    model = models[body["model"]]
    blocks = prompt_blocks(body)
    _check_sizes(body, blocks, model)
    _check_sampling(body, headers, model)
    _check_thinking_options(body, headers, model)
    _check_tools(body)
    _check_tool_choice(body, model)
    _check_texts(blocks)
    _check_turn_order(turns(body), model)
    _check_calls(blocks)
    _check_pairing(turns(body))
    _check_markers(body, blocks)
    _check_images(blocks, model)
    check_thinking(body, model, account)


def check_version(headers):
    require(headers.get("anthropic-version") in VERSIONS, "anthropic-version: header is required")


def _check_sizes(body, blocks, model):
    require(0 <= body["max_tokens"] <= model.max_output, f"max_tokens: the maximum is {model.max_output}")
    require(body["messages"], "messages: at least one message is required")
    require(len(body["messages"]) <= 100_000, "messages: too many messages")
    tokens = sum(block.tokens for block in blocks)
    require(tokens <= model.window, f"{tokens} tokens", Trouble.OVERFLOW)


def _check_sampling(body, headers, model):
    thinks = body.get("thinking", {}).get("type") in ("adaptive", "enabled")
    for name in {"temperature", "top_p", "top_k"} & set(body):
        require(headers["anthropic-version"] != CURRENT_VERSION, f"{name}: Extra inputs are not permitted")
        is_default = name != "top_k" and body[name] == 1
        near_default = name == "top_p" and body[name] >= 0.95
        require(is_default or (model.sampling and (near_default or not thinks)), f"{name} is not supported here")
    require(body.get("service_tier", "auto") in ("auto", "standard_only"), "service_tier: invalid value")


def _check_thinking_options(body, headers, model):
    effort = body.get("output_config", {}).get("effort")
    require(effort is None or effort in model.efforts, f"effort {effort} is not supported for this model")
    if "thinking" not in body:
        return
    thinking = body["thinking"]
    kind = thinking["type"]
    require(kind in model.thinking_types, f"thinking.type {kind} is not supported for this model")
    displays = ("summarized", "omitted", *(("updates",) if "anthropic-beta" in headers else ()))
    require(thinking.get("display", "omitted") in displays, "thinking.display: invalid value")
    if kind == "enabled":
        budget = thinking.get("budget_tokens", 0)
        require(1024 <= budget < body["max_tokens"], "budget_tokens must be at least 1024 and under max_tokens")
    else:
        require("budget_tokens" not in thinking, "thinking.budget_tokens: Extra inputs are not permitted")
    if kind == "disabled":
        require("display" not in thinking, "thinking.display: Extra inputs are not permitted")
        require(not model.mid_system or effort not in ("xhigh", "max"), f"effort {effort} needs thinking")
    if "block_binding" in thinking:
        allowed = kind == "adaptive" and BINDING_BETA in headers.get("anthropic-beta", "")
        require(allowed, "thinking.block_binding: Extra inputs are not permitted")


def _check_tools(body):
    tools = body.get("tools", [])
    for index, tool in enumerate(tools):
        require(re.fullmatch(r"[a-zA-Z0-9_-]{1,128}", tool["name"]), f"tools.{index}.name: should match the pattern")
        if "input_schema" in tool:  # The server's own search tool has none.
            check_input_schema(tool["input_schema"], f"tools.{index}.input_schema")
    require(len({tool["name"] for tool in tools}) == len(tools), "tools: Tool names must be unique")
    strict = [tool["input_schema"] for tool in tools if tool.get("strict")]
    require(len(strict) <= 20, "tools: too many strict tools")
    if output_format := body.get("output_config", {}).get("format"):
        require(output_format["type"] == "json_schema", "output_config.format.type: should be 'json_schema'")
        strict.append(output_format["schema"])
    check_strict_schemas(strict)


def _check_tool_choice(body, model):
    if "tool_choice" not in body:
        return
    choice = body["tool_choice"]
    require(choice["type"] in ("auto", "any", "tool", "none"), "tool_choice.type: invalid value")
    require(body.get("tools"), "tool_choice may only be specified while providing tools")
    require(("name" in choice) == (choice["type"] == "tool"), "tool_choice.name goes with type 'tool'")
    require(choice["type"] != "none" or len(choice) == 1, "tool_choice.none: Extra inputs are not permitted")
    if choice["type"] in ("any", "tool"):
        require(model.forced_tools, "tool_choice types 'any' and 'tool' are not supported for this model")
        require(body.get("thinking", {}).get("type") != "enabled", "thinking may not be enabled with a forced tool")
    if choice["type"] == "tool":
        require(any(tool["name"] == choice["name"] for tool in body["tools"]), "tool_choice names an unknown tool")


def _check_texts(blocks):
    for block in blocks:
        nested = block.nested if isinstance(block.content.get("content"), list) else []
        for text in (part["text"] for part in (block.content, *nested) if part.get("type") == "text"):
            require(text, f"{block.path}: text content blocks must be non-empty")
            require(text.strip(), f"{block.path}: text content blocks must contain non-whitespace text")


def _check_turn_order(merged_turns, model):
    roles = [role for role, _ in merged_turns]
    require(roles[0] == "user", "messages: the first message must use the 'user' role")
    for index, (role, blocks) in enumerate(merged_turns):
        if role == "system":
            require(model.mid_system, "role 'system' is not supported on this model")
            require(roles[index - 1] == "user", f"{blocks[0].path}: a system message must follow a user turn")
            require(roles[index + 1 : index + 2] != ["user"], f"{blocks[0].path}: a user turn cannot follow")
        if role == "assistant":
            require(blocks[-1].type not in THINKING, f"{blocks[-1].path}: the final block cannot be `thinking`")
    if roles[-1] == "assistant":
        require(model.prefill, "This model does not support assistant message prefill")
        text = merged_turns[-1][1][-1].content.get("text", "")
        require(text == text.rstrip(), "final assistant content cannot end with trailing whitespace")


def _check_calls(blocks):
    ids = [block.content["id"] for block in blocks if block.type == "tool_use"]
    require(len(set(ids)) == len(ids), "`tool_use` ids must be unique")
    for block in blocks:
        if block.type == "tool_use":
            require(re.fullmatch(r"[a-zA-Z0-9_-]+", block.content["id"]), f"{block.path}.id: should match the pattern")
            require(block.content["name"], f"{block.path}.name: should have at least 1 character")
        if block.content.get("is_error"):
            only_text = block.nested and all(part["type"] == "text" for part in block.nested)
            require(only_text, f"{block.path}: content must be non-empty text if `is_error` is true")


def _check_pairing(merged_turns):
    waiting = []
    for _, blocks in [*merged_turns, ("end", [])]:
        answered = [block.content["tool_use_id"] for block in blocks if block.type == "tool_result"]
        for call_id in answered:
            require(call_id in waiting, f"unexpected `tool_use_id` found in `tool_result` blocks: {call_id}")
        require(len(set(answered)) == len(answered), "each tool_use must have a single result")
        results_lead = all(block.type == "tool_result" for block in blocks[: len(answered)])
        require(
            results_lead and len(answered) == len(waiting),
            f"`tool_use` ids were found without `tool_result` blocks immediately after: {waiting}",
        )
        waiting = [block.content["id"] for block in blocks if block.type == "tool_use"]


def _check_markers(body, blocks):
    markers = [marker for marker in (*(block.marker for block in blocks), body.get("cache_control")) if marker]
    require(len(markers) <= 4, f"A maximum of 4 blocks with cache_control may be provided. Found {len(markers)}")
    require(all(marker["type"] == "ephemeral" for marker in markers), "cache_control.type: should be 'ephemeral'")
    lifetimes = [marker.get("ttl", "5m") for marker in markers]
    require(set(lifetimes) <= {"1h", "5m"}, "cache_control.ttl: should be '5m' or '1h'")
    require(lifetimes == sorted(lifetimes), "a ttl='1h' cache_control block must not come after a ttl='5m' one")
    for block in blocks:
        marked_inside = any("cache_control" in part for part in block.nested)
        require(not marked_inside, f"{block.path}: cache_control may not be specified within `tool_result.content`")


def _check_images(blocks, model):
    images = [image for block in blocks for image in block.images]
    require(len(images) <= (600 if model.window > 200_000 else 100), "too many images in the request")
    side_limit = 2000 if len(images) > 20 else 8000
    for image in images:
        require(image["type"] == "base64", "image.source.type: should be 'base64'")
        require(len(image["data"]) <= 10_000_000, "image exceeds 10 MB maximum")
        content = decode_image(image["media_type"], image["data"])
        require(longest_side(content) <= side_limit, f"image dimensions exceed max allowed size: {side_limit} pixels")
