"""The real Claude Code, the gateway, the real Copilot CLI, and the stand-in."""

import pytest

from tests.end_to_end.copilot.support import LIVE, session_of
from tests.harness.claude_code import ClaudeCode
from tests.standins.copilot import CLAUDE, GPT
from tests.standins.script import Call, Reply, Think


@pytest.mark.parametrize("model", [GPT, CLAUDE])
def test_a_session_outlives_a_failed_call_a_rewritten_one_and_a_resume(gateway, service, model, tmp_path):
    claude = ClaudeCode(tmp_path, gateway)
    notes = claude.workspace / "notes.txt"
    notes.write_text("old\n")
    service.queue(
        Reply(Think("Look first."), "Looking. \n", Call("Read", {"file_path": str(claude.workspace / "absent.txt")})),
        Reply(Call("Read", {"file_path": str(notes)})),
        Reply(Call("Edit", {"file_path": str(notes), "old_string": "old", "new_string": "new"})),
        "\nDone.\n",
        "Welcome.",
    )

    assert claude.ask(f"{LIVE}/{model}", "Edit the notes.", "--allowedTools=Edit").answer.strip() == "Done."
    assert claude.resume(f"{LIVE}/{model}", "Thanks.", "--allowedTools=Edit").answer == "Welcome."

    assert notes.read_text() == "new\n"
    assert "[The tool call failed.]" in service.requests[1].text and "File does not exist" in service.requests[1].text
    assert service.initiators == ["user", "agent", "agent", "agent", "user"]
    assert len(set(map(session_of, service.requests))) == 1
