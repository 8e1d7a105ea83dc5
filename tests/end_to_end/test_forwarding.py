"""The real Claude Code on a Messages upstream, which checks the signature and the prefix of each thinking block."""

from itertools import pairwise

from tests.harness.claude_code import ClaudeCode
from tests.harness.providers import CHAT_MODEL, CLAUDE_MODEL
from tests.standins.script import Call, Reply, Think


def test_a_chat_keeps_its_thinking_and_cache_and_outlives_another_models_turn(gateway, anthropic, chat, tmp_path):
    claude = ClaudeCode(tmp_path, gateway)
    notes = claude.workspace / "notes.txt"
    notes.write_text("old\n")
    edit = Call("Edit", {"file_path": str(notes), "old_string": "old", "new_string": "new"})
    anthropic.queue(
        Reply(Think("Look."), Call("Read", {"file_path": str(notes)})), Reply(Think("Edit."), edit), "Done.", "Back."
    )
    chat.queue(Reply(Think("Foreign thoughts."), "Elsewhere."))

    assert claude.ask(CLAUDE_MODEL, "Edit the notes.", "--allowedTools=Edit").answer == "Done."
    assert claude.resume(CHAT_MODEL, "And you?").answer == "Elsewhere."
    assert claude.resume(CLAUDE_MODEL, "Again.").answer == "Back."

    *rounds, back = anthropic.requests
    assert "claude-code" in back.headers["anthropic-beta"] and "Foreign thoughts." not in back.text
    answers = [message["content"] for message in rounds[-1].body["messages"] if message["role"] == "assistant"]
    assert [blocks[0]["type"] for blocks in answers] == ["thinking", "thinking"]
    for earlier, later in pairwise(rounds):
        assert later.usage.cached_tokens == earlier.usage.input_tokens
