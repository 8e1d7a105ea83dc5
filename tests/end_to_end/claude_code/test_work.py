"""Claude Code at work, on each route that serves it."""

import base64

from tests.end_to_end.claude_code.conftest import on_each_route
from tests.end_to_end.claude_code.prompts import assert_each_extends_the_last, thoughts_in
from tests.end_to_end.copilot.support import session_of
from tests.harness.providers import CLAUDE_MODEL
from tests.harness.routes import COPILOT_MODEL
from tests.standins.script import Call, Reply, Think
from translate.stages.validate.documents import DOCUMENT_NOTE

FULL_WINDOW = 990_000
PDF = b"""%PDF-1.4
1 0 obj <</Type /Catalog /Pages 2 0 R>> endobj
2 0 obj <</Type /Pages /Kids [3 0 R] /Count 1>> endobj
3 0 obj <</Type /Page /Parent 2 0 R /MediaBox [0 0 72 72]>> endobj
trailer <</Root 1 0 R>>
%%EOF
"""


def read(file):
    return Call("Read", {"file_path": str(file)})


@on_each_route
def test_it_edits_delegates_resumes_and_compacts_and_keeps_its_reasoning_and_its_prefix(claude, standins, model):
    standin, file = standins[model], claude.workspace / "pet.txt"
    file.write_text("an otter\n")
    edit = Call("Edit", {"file_path": str(file), "old_string": "otter", "new_string": "owl"})
    errand = Call("Agent", {"description": "Count", "prompt": "Count the pets.", "run_in_background": False})
    standin.queue(Reply(Think("Thought 1."), "Looking.", read(file)), Reply(Think("Thought 2."), edit))
    standin.queue(
        Reply(Think("Thought 3."), errand), Reply(Think("Thought of the sub-agent."), read(file)), "There is one pet."
    )
    standin.queue(Reply(Think("Thought 4."), "It is an owl now."))
    standin.queue(Reply(Think("Thought 5."), Call("Bash", {"command": "echo hoot"}), input_tokens=FULL_WINDOW))
    standin.queue("<summary>The pet was swapped.</summary>", "It hoots.", "At night.")

    assert claude.ask(model, "Swap the pet.", "--allowedTools=Edit").answer == "It is an owl now."
    assert claude.resume(model, "What does it say?").answer == "It hoots."
    assert claude.resume(model, "When?").answer == "At night."

    if model == CLAUDE_MODEL:
        # Claude Code keeps the last round's thinking through a compaction, and leaves it out once Claude refuses it.
        assert "bound to a different conversation" in standin.refusals.pop()
    served = [request for request in standin.requests if request.usage]
    first, has_read, has_edited, *sub_agent, has_report, resumed, summing_up, compacted, last = served
    chat = [first, has_read, has_edited, has_report, resumed]
    assert file.read_text() == "an owl\n" and "an otter" in has_read.text
    assert "an owl" in sub_agent[1].text and "There is one pet." in has_report.text
    assert "The pet was swapped." in compacted.text and "Swap the pet." not in compacted.text
    assert [len(set(thoughts_in(request))) for request in (*chat, *sub_agent)] == [0, 1, 2, 3, 4, 0, 1]
    for requests in (chat, sub_agent, [compacted, last]):
        assert_each_extends_the_last(requests)
    if model == COPILOT_MODEL:  # A summary is written in a session of its own there.
        assert len(set(map(session_of, chat))) == 1 and session_of(compacted) == session_of(last)
        assert [request.headers["x-initiator"] for request in chat] == ["user", "agent", "agent", "agent", "user"]
    else:
        assert_each_extends_the_last([resumed, summing_up])


@on_each_route
def test_a_pdf_and_a_failed_call_reach_the_model_or_become_a_note(claude, standins, model):
    standin, file = standins[model], claude.workspace / "paper.pdf"
    file.write_bytes(PDF)
    standin.queue(Reply(read(file), read(claude.workspace / "absent.txt")), "Read.")

    assert claude.ask(model, "Read both.").answer == "Read."

    sent, is_claude = standin.requests[-1].text, model == CLAUDE_MODEL
    assert (base64.b64encode(PDF).decode() in sent, DOCUMENT_NOTE in sent) == (is_claude, not is_claude)
    assert "File does not exist" in sent
    assert sent.count('"is_error":true' if is_claude else "[The tool call failed.]") == 1
