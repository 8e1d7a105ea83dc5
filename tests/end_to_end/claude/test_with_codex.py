"""The real Codex, through the gateway and the real Claude Code CLI."""

import json
import time
from itertools import pairwise

import pytest

from tests.end_to_end.claude.site import SECRET
from tests.harness.coding_task import CodingTask, call_found, run_coding_task, search_tools, shell
from tests.standins.claude_plan import OPUS, Window, blocks, limit_headers, limit_reached, process_of, texts
from tests.standins.script import Fail, Reply, Stall, Think, Trouble

LIVE = f"live/{OPUS}"
TITLE_SCHEMA = {
    "type": "object",
    "properties": {"chat_title": {"type": "string", "minLength": 1, "maxLength": 36}},
    "required": ["chat_title"],
    "additionalProperties": False,
}


def test_one_process_serves_the_whole_coding_task_with_native_thinking(site, plan, codex):
    run_coding_task(codex, plan, LIVE)

    assert site.processes_seen() == [1] * 6
    thoughts = [block["thinking"] for block in blocks(plan.requests[-1], "thinking")]
    assert thoughts == ["I should read it first.", "One letter is missing.", "All is well.", "One more line."]


@pytest.mark.parametrize("provider", ["oneshot", "json"])
def test_the_coding_task_passes_with_a_process_for_each_request(site, plan, codex, provider):
    run_coding_task(codex, plan, f"{provider}/{OPUS}")

    assert site.processes_seen() == [1, 2, 3, 4, 5, 6]
    assert blocks(plan.requests[-1], "thinking") == []
    assert any(text.endswith("\n<</item>>") for text in texts(plan.requests[-1])) == (provider == "oneshot")


def test_a_gateway_restart_costs_one_reseed_and_no_error(new_site, new_codex, plan):
    site = new_site()
    codex = new_codex(site.gateway)
    task = CodingTask(codex.workspace, plan)

    with codex.app_server() as server:
        thread = server.start_thread(LIVE)
        task.first_turn(thread.turn)
        site.gateway.restart()
        task.second_turn(thread.turn)

    assert site.processes_seen() == [1, 1, 1, 1, 2, 2]
    assert [message for message in server.messages if message.get("method") == "error"] == []


def test_the_session_outlives_a_change_of_effort_an_interrupt_and_a_steer(site, plan, codex):
    interrupted, steered = Stall(), Stall()
    plan.queue("One.", "Two.", Reply(Think("Hm."), interrupted), "Three.", Reply(steered), "Four.")

    with codex.app_server() as server:
        thread = server.start_thread(LIVE)
        assert thread.turn("First.", effort="low").answer == "One."
        assert thread.turn("Second.", effort="max").answer == "Two."
        thread.begin("Take your time.")
        interrupted.wait_until_reached()
        assert thread.interrupt().status == "interrupted"
        assert plan.requests[2].peer_closed.wait(60)
        assert thread.turn("Third.").answer == "Three."
        thread.begin("Go left.")
        steered.wait_until_reached()
        thread.steer("No, go right.")
        assert thread.finish().answer == "Four."

    assert site.processes_seen() == [1] * 6
    assert [request.body["output_config"]["effort"] for request in plan.requests[:2]] == ["low", "max"]
    for prompt in ("Take your time.", "Third.", "Go left.", "No, go right."):
        assert plan.requests[-1].text.count(prompt) == 1
    for earlier, later in pairwise(plan.requests[1:]):
        assert later.usage.cached_tokens >= 0.98 * earlier.usage.input_tokens


def test_the_session_outlives_an_interrupt_while_a_command_runs(site, plan, codex):
    plan.queue(Reply(shell("sleep 600")), "Stopped.")

    with codex.app_server() as server:
        thread = server.start_thread(LIVE)
        thread.begin("Run the slow check.")
        server.wait_for(lambda message: '"commandExecution"' in json.dumps(message), "running command")
        thread.interrupt()
        assert thread.turn("Never mind.").answer == "Stopped."

    assert site.processes_seen() == [1, 1]
    assert "Never mind." in texts(plan.requests[1])[-1]


def test_a_compaction_runs_apart_and_the_thread_goes_on_from_its_summary(site, plan, codex):
    plan.queue(Reply(shell("echo bulky-output")), "Done.", "A short summary.", "Still here.")

    with codex.app_server() as server:
        thread = server.start_thread(LIVE)
        assert thread.turn("Work.").answer == "Done."
        assert thread.compact().status == "completed"
        assert thread.turn("Go on.").answer == "Still here."

    assert site.start_reasons(thread.id, 3) == ["new", "standalone", "window_changed"]
    assert "bulky-output" in plan.requests[2].text
    assert "A short summary." in plan.requests[3].text
    assert "bulky-output" not in plan.requests[3].text


def test_a_subagent_runs_beside_its_parent(site, plan, codex):
    child_at_work = Stall()

    def wait_for_child(request):
        agent = json.loads(texts(request)[-1])["agent_id"]
        return Reply(call_found("multi_agent_v1.wait_agent", {"targets": [agent]}))

    search = Reply(search_tools("spawn and wait for an agent"))
    spawn = Reply(call_found("multi_agent_v1.spawn_agent", {"message": "Count the files."}))
    parent_script = iter([lambda _: search, lambda _: spawn, wait_for_child, lambda _: "The child has counted."])

    def answer(request):
        is_parent = process_of(request) == process_of(plan.requests[0])
        return next(parent_script)(request) if is_parent else Reply(child_at_work, "Seven files.")

    plan.always(answer)
    with codex.app_server() as server:
        thread = server.start_thread(LIVE)
        thread.begin("Delegate.")
        child_at_work.wait_until_reached()
        server.wait_for(lambda message: '"tool": "wait"' in json.dumps(message), "waiting parent")
        child_at_work.release()
        assert thread.finish().answer == "The child has counted."

    assert sorted(site.processes_seen()) == [1, 1, 1, 1, 2]
    assert "Seven files." in plan.requests[-1].text


def test_an_output_schema_reaches_the_model(plan, codex, tmp_path):
    (tmp_path / "schema.json").write_text(json.dumps(TITLE_SCHEMA))
    plan.queue('{"chat_title": "Fix the build"}')

    run = codex.exec(LIVE, "Name this chat.", "--output-schema", tmp_path / "schema.json")

    assert json.loads(run.answer) == {"chat_title": "Fix the build"}
    assert "chat_title" in plan.requests[0].text


def test_codex_learns_the_five_hour_and_weekly_limits(plan, codex, mode):
    now = int(time.time())
    five_hour, weekly = Window(0.25, now + 3_000), Window(0.5, now + 300_000)
    plan.headers = limit_headers(five_hour, weekly)
    plan.queue(Reply(shell("true")), Reply(shell("true")), "Done.")

    with codex.app_server() as server:
        assert server.start_thread(f"{mode}/{OPUS}").turn("Work.").answer == "Done."

    updates = [message for message in server.messages if message.get("method") == "account/rateLimits/updated"]
    limits = updates[-1]["params"]["rateLimits"]
    assert limits["primary"] == {"usedPercent": 25, "windowDurationMins": 300, "resetsAt": five_hour.reset}
    assert limits["secondary"] == {"usedPercent": 50, "windowDurationMins": 10_080, "resetsAt": weekly.reset}


def test_codex_tries_a_spent_plan_once_and_shows_why(plan, codex):
    plan.always(limit_reached("seven_day", prose=SECRET))

    failure = codex.exec(LIVE, "Work.").failure

    assert "weekly" in failure
    assert SECRET not in failure
    assert len(plan.requests) == 1


def test_codex_retries_an_outage_and_the_model_reads_the_prompt_once(plan, codex):
    plan.queue(Fail(Trouble.OUTAGE), "Back again.")

    assert codex.exec(LIVE, "A one-off prompt.").answer == "Back again."
    assert plan.requests[-1].text.count("A one-off prompt.") == 1
