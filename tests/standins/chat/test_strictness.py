"""The other tests trust this stand-in to refuse, so here it is seen to."""

import pytest

from tests.standins.base import Refusal
from tests.standins.chat import check_request

TOOL = {"type": "function", "function": {"name": "look", "parameters": {"type": "object"}}}
USER = {"role": "user", "content": "Hi"}
CALL = {
    "role": "assistant",
    "tool_calls": [{"id": "1", "type": "function", "function": {"name": "look", "arguments": "{}"}}],
}
RESULT = {"role": "tool", "tool_call_id": "1", "content": "Seen."}


def request(*messages, **fields):
    return {"model": "any", "messages": list(messages), "tools": [TOOL], **fields}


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
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_a_server_refuses_is_refused(dialect, body, complaint):
    with pytest.raises(Refusal, match=complaint):
        check_request(body, dialect)
