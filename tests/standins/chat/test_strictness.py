"""The other tests trust this stand-in to refuse, so here it is seen to."""

import pytest

from tests.standins.base import Refusal
from tests.standins.chat import DIALECTS, check_request
from tests.standins.chat.signatures import encrypted_reasoning, signature, signed_call_prefix

TOOL = {"type": "function", "function": {"name": "look", "parameters": {"type": "object"}}}
USER = {"role": "user", "content": "Hi"}
CALL = {
    "role": "assistant",
    "tool_calls": [{"id": "1", "type": "function", "function": {"name": "look", "arguments": "{}"}}],
}
RESULT = {"role": "tool", "tool_call_id": "1", "content": "Seen."}
SAID = {"role": "assistant", "content": "So."}
THOUGHT = SAID | {"reasoning_content": "Hm."}
THINKING = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}
MARKED = {"role": "user", "content": [{"type": "text", "text": "Hi", "cache_control": {"type": "ephemeral"}}]}
ASKS_FOR_THOUGHTS = {"google": {"thinking_config": {"include_thoughts": True}}}
CLAUDE = "anthropic/claude"


def request(*messages, **fields):
    return {"model": "any", "messages": list(messages), "tools": [TOOL], **fields}


def tool_round(**fields):
    call = CALL["tool_calls"][0] | fields
    return CALL | {"tool_calls": [call]}, RESULT | {"tool_call_id": call["id"]}


def with_property(schema):
    function = {"name": "look", "parameters": {"type": "object", "properties": {"where": schema}}}
    return request(USER, tools=[TOOL | {"function": function}])


def signed_by(model):
    return SAID | {"reasoning_details": [{"text": "Hm.", "signature": signature(request(USER, model=model), "Hm.")}]}


def gemini_round(model):
    return tool_round(extra_content={"google": {"thought_signature": signature(request(model=model), "look")}})


def with_detail(**detail):
    return request(USER, SAID | {"reasoning_details": [detail]}, USER)


def with_effort(dialect, effort):
    return request(USER, model=DIALECTS[dialect].model, reasoning_effort=effort)


@pytest.mark.parametrize(
    ("dialect", "body", "complaint"),
    [
        ("vllm", request(USER, {"role": "system", "content": "Late."}), "at the beginning"),
        ("vllm", request(USER, CALL, USER, RESULT), "followed by a tool message"),
        ("llamacpp", request(USER, {"role": "assistant", "content": "So"}), "prefill"),
        ("ollama", request(USER, CALL | {"reasoning_content": "Hm."}, RESULT), "does not read"),
        ("lmstudio", request(USER, tool_choice=TOOL), "tool_choice"),
        ("deepseek", request(USER, CALL, RESULT), "passed back"),
        ("openrouter", request(USER, CALL | {"reasoning_details": [{"text": "Hm."}]}, RESULT), "signature"),
        ("gemini", request(USER, CALL, RESULT), "thought_signature"),
        ("gemini", request(USER, *gemini_round("another")), "Corrupted"),
        ("gemini", request(USER, extra_body=ASKS_FOR_THOUGHTS, reasoning_effort="low"), "one of either"),
        ("gemini", request(USER, extra_body={"google": {"thinking_config": {"effort": "low"}}}), "unknown fields"),
        ("gemini", request(USER, prompt_cache_key="thread"), "unknown fields"),
        ("openrouter", request(USER, signed_by("another"), USER), "invalid signature"),
        (
            "openrouter",
            request(USER, signed_by(CLAUDE), USER, model=CLAUDE) | {"tools": with_property({})["tools"]},
            "invalid signature",
        ),
        ("openrouter", with_detail(data=encrypted_reasoning(request(model="another"))), "invalid encrypted"),
        ("openrouter", with_detail(format="anthropic-claude-v1"), "another vendor"),
        ("openrouter", request(USER, *tool_round(id=signed_call_prefix(request()))), "must be preserved"),
        ("openrouter", with_effort("openrouter", "none"), "no effort"),
        ("mistral", request(USER, stream_options={"include_usage": True}), "unknown fields"),
        ("mistral", request(USER, THOUGHT, USER), "does not read"),
        ("mistral", request(USER, tools=[TOOL | {"cache_control": {}}]), "unknown fields"),
        ("mistral", request(MARKED), "must be a string"),
        ("mistral", request(USER, CALL, RESULT), "length 9"),
        ("mistral", request(USER, *tool_round(id="abcdef123"), USER), "after role 'tool'"),
        ("mistral", request(USER, USER), "must alternate"),
        ("mistral", request(USER, SAID | {"content": ""}, USER), "either content or tool_calls"),
        (
            "mistral",
            request(USER, SAID | {"content": [THINKING, THINKING, {"type": "text", "text": "So."}]}, USER),
            "one chunk",
        ),
        ("mistral", with_effort("mistral", "low"), "no effort"),
        ("moonshot", request(USER, SAID, USER), "reasoning_content is missing"),
        ("moonshot", request(USER, CALL | THOUGHT | {"content": ""}, RESULT), "content is empty"),
        ("moonshot", request(USER, tool_choice="required"), "not supported"),
        ("moonshot", with_property({"enum": ["here"]}), "has no type"),
        ("moonshot", with_property({"type": "array", "items": {"properties": {"deep": {}}}}), "deep has no type"),
        ("moonshot", with_property({"type": "object", "$ref": "#"}), "beside"),
        ("moonshot", with_property({"type": "string", "anyOf": [{"type": "string"}]}), "anyOf"),
        ("moonshot", with_property({"type": "array", "items": [{"type": "string"}]}), "items must be"),
        ("moonshot", with_effort("moonshot", "medium"), "no effort"),
        ("zai", request(USER, THOUGHT, USER), "clear_thinking"),
        ("zai", request(USER, enable_thinking=True), "unknown fields"),
        ("qwen", request(USER, THOUGHT, USER), "preserve_thinking"),
        ("qwen", request(USER, thinking={"type": "enabled"}), "unknown fields"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_a_server_refuses_is_refused(dialect, body, complaint):
    with pytest.raises(Refusal, match=complaint):
        check_request(body, dialect)


@pytest.mark.parametrize(
    ("dialect", "body"),
    [
        ("gemini", request(USER, *gemini_round("any"), extra_body=ASKS_FOR_THOUGHTS)),
        ("openrouter", request(USER, signed_by(CLAUDE), MARKED, model=CLAUDE)),
        ("mistral", request(USER, *tool_round(id="abcdef123"), SAID, USER)),
        ("moonshot", request(USER, THOUGHT, USER)),
        ("zai", request(USER, THOUGHT, USER, thinking={"type": "enabled", "clear_thinking": False})),
        ("qwen", request(USER, THOUGHT, MARKED, preserve_thinking=True)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_right_form_is_taken(dialect, body):
    check_request(body, dialect)
