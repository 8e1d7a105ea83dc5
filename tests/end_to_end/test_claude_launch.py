"""What `gateway claude` promises, with the real Claude Code."""

import pytest

from tests.harness.claude_code import ClaudeCode
from tests.harness.providers import CHAT_MODEL


@pytest.fixture
def gateway(new_gateway, providers):
    return new_gateway({"providers": providers})


def test_starts_the_server_and_answers(gateway, chat, tmp_path):
    chat.queue("Hello.")
    run = ClaudeCode(tmp_path, gateway).ask(CHAT_MODEL, "Hi")
    assert run.answer == "Hello."
    assert run.start["permissionMode"] == "default"
