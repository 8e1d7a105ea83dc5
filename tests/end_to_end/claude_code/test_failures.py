"""What Claude Code does when an upstream fails."""

import pytest

from tests.end_to_end.claude_code.conftest import DEEPSEEK_MODEL, on_each_route
from tests.end_to_end.claude_code.prompts import thoughts_in
from tests.harness.providers import CLAUDE_MODEL
from tests.standins.script import Call, Cut, Fail, HttpError, Reply, StreamError, Think, Trouble


@on_each_route
def test_a_final_failure_is_tried_once_and_shown_and_the_chat_lives_on(claude, standins, model):
    standins[model].queue(Fail(Trouble.REJECTED), "Hello.")

    assert "The provider rejected the request." in claude.ask(model, "Hi").failure
    assert len(standins[model].requests) == 1
    assert claude.resume(model, "Hi again").answer == "Hello."


@pytest.mark.parametrize("said", [(), ("Half",)], ids=["at once", "after text"])
def test_a_final_failure_inside_a_stream_is_tried_once(claude, standins, said):
    standin = standins[DEEPSEEK_MODEL]
    standin.always(Reply(*said, StreamError(Trouble.NO_CREDIT)))

    assert "credit" in claude.ask(DEEPSEEK_MODEL, "Hi").failure
    assert len(standin.requests) == 1


@on_each_route
def test_a_cut_stream_is_no_success_and_its_call_does_not_run(claude, standins, model):
    file = claude.workspace / "made.txt"
    standins[model].always(Reply("Half", Call("Write", {"file_path": str(file), "content": "x"}), Cut(tidy=True)))
    claude.env["CLAUDE_CODE_MAX_RETRIES"] = "1"

    run = claude.ask(model, "Write it.", "--allowedTools=Write")

    assert run.exit_code == 1 and "API Error" in run.failure
    assert not file.exists()


@on_each_route
def test_an_overflow_compacts_and_the_turn_goes_on(claude, standins, model):
    standin = standins[model]
    standin.queue(*(Reply(Call("Bash", {"command": f"echo {word}"})) for word in ("one", "two")))
    standin.queue(Fail(Trouble.OVERFLOW), "<summary>We were counting.</summary>", "Three.")

    run = claude.ask(model, "Count for me.")

    assert run.answer == "Three."
    assert [event.get("subtype") for event in run.events].count("compact_boundary") == 1
    assert "We were counting." in standin.requests[-1].text and "Count for me." not in standin.requests[-1].text


def test_after_a_refusal_of_incomplete_thinking_the_turn_goes_on_without_it(claude, standins):
    message = "`thinking` or `redacted_thinking` blocks in the latest assistant message cannot be modified."
    refusal = HttpError(400, {"type": "error", "error": {"type": "invalid_request_error", "message": message}})
    standin = standins[CLAUDE_MODEL]
    standin.queue(Reply(Think("Count."), Call("Bash", {"command": "echo one"})), refusal, "Two.")

    assert claude.ask(CLAUDE_MODEL, "Count for me.").answer == "Two."
    assert [len(thoughts_in(request)) for request in standin.requests] == [0, 1, 0]
