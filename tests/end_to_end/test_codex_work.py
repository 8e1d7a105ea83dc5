"""The real Codex does real work on the two API routes."""

import json
from itertools import pairwise

import pytest

from tests.harness.coding_task import FIRST_ANSWER, CodingTask, call_found, run_coding_task, search_tools, shell
from tests.harness.items import png
from tests.harness.programs import PATIENCE_SECONDS
from tests.harness.providers import CHAT_MODEL, CLAUDE_MODEL
from tests.standins.script import Redacted, Reply, Stall, Think

SUMMARY = "So far the greeting was fixed."


def test_codex_runs_patches_calls_tools_and_continues(codex, route):
    first, _ = run_coding_task(codex, route.standin, route.model)

    thoughts = [item["text"] for item in first.items("reasoning")]
    assert thoughts == ["I should read it first.", "One letter is missing.", "All is well."]
    served = [request.usage for request in route.standin.requests[:4]]
    assert first.usage["input_tokens"] == sum(usage.input_tokens for usage in served)
    assert first.usage["cached_input_tokens"] == sum(usage.cached_tokens for usage in served) > 0


@pytest.mark.parametrize("start", ["anthropic", "chat"])
def test_a_thread_survives_interrupt_restart_switch_and_compaction(
    new_gateway, new_codex, providers, anthropic, chat, start
):
    routes = [(anthropic, CLAUDE_MODEL), (chat, CHAT_MODEL)]
    (home, home_model), (away, away_model) = routes if start == "anthropic" else reversed(routes)
    gateway = new_gateway({"providers": providers}).start()
    codex = new_codex(gateway)

    with codex.app_server() as server:
        thread = server.start_thread(home_model)
        CodingTask(codex.workspace, home).first_turn(thread.turn)

        interrupt_after_a_thought(thread, home)
        work(thread, home, "after-interrupt")

        gateway.restart()
        work(thread, home, "after-restart")
        assert "One letter is missing." in home.requests[-1].text

        work(thread, away, "after-switch", model=away_model)
        assert FIRST_ANSWER in away.requests[-1].text
        work(thread, home, "after-return", model=home_model)
        assert "AFTER-SWITCH" in home.requests[-1].text

        home.queue(SUMMARY)
        assert thread.compact().status == "completed"
        work(thread, home, "after-compaction")
        assert SUMMARY in home.requests[-1].text
        assert "AFTER-SWITCH" not in home.requests[-1].text


def test_every_later_round_reads_the_previous_one_from_the_anthropic_cache(
    new_gateway, new_codex, providers, anthropic
):
    gateway = new_gateway({"providers": providers}, clis=["codex"]).start()
    codex = new_codex(gateway)
    task = CodingTask(codex.workspace, anthropic)

    with codex.app_server() as server:
        thread = server.start_thread(CLAUDE_MODEL)
        task.first_turn(thread.turn)
        interrupt_after_a_thought(thread, anthropic)
        gateway.restart()
        task.second_turn(thread.turn)
        # More blocks than the cache looks back over.
        wide = [step for number in range(12) for step in (Think(f"Step {number}."), shell(f"echo {number}"))]
        anthropic.queue(Reply(Redacted(), *wide), "Counted.", SUMMARY)
        assert thread.turn("Count.").answer == "Counted."
        before_compaction = list(anthropic.requests)
        assert thread.compact().status == "completed"
        work(thread, anthropic, "first")
        work(thread, anthropic, "second")

    for rounds in (before_compaction, anthropic.requests[-4:]):
        shares = [later.usage.cached_tokens / earlier.usage.input_tokens for earlier, later in pairwise(rounds)]
        assert min(shares) >= 0.95, shares


def test_codex_compacts_by_itself_when_usage_nears_the_models_window(codex, client, route):
    window = client.catalog()[route.model]["context_window"]
    nearly_full = Reply(Think("A long one."), shell("echo BULKY-$((6*7))"), input_tokens=window - 1000)
    route.standin.queue(nearly_full, SUMMARY, "Done.")

    assert codex.exec(route.model, "Go.").answer == "Done."

    _, compaction, afterwards = route.standin.requests
    assert "BULKY-42" in compaction.text
    assert SUMMARY in afterwards.text
    assert "BULKY-42" not in afterwards.text


def test_steering_replaces_the_running_request(codex, route):
    stall = Stall()
    route.standin.queue(Reply(Think("Left, then."), "Going le", stall), "Going right.")

    with codex.app_server() as server:
        thread = server.start_thread(route.model)
        thread.begin("Go left.")
        thread.wait_for("item/agentMessage/delta")
        thread.steer("No, go right.")
        assert thread.finish().answer == "Going right."

    assert route.standin.requests[0].peer_closed.wait(PATIENCE_SECONDS)
    assert "No, go right." in route.standin.requests[1].text


def test_an_attached_image_and_an_output_schema_reach_the_model(codex, route):
    schema = {
        "type": "object",
        "properties": {"dominant_colour": {"type": "string"}},
        "required": ["dominant_colour"],
        "additionalProperties": False,
    }
    (codex.workspace / "schema.json").write_text(json.dumps(schema))
    (codex.workspace / "square.png").write_bytes(png())
    route.standin.queue('{"dominant_colour": "red"}')

    run = codex.exec(route.model, "Which colour?", "--output-schema", "schema.json", "-i", "square.png")

    assert json.loads(run.answer) == {"dominant_colour": "red"}
    (request,) = route.standin.requests
    assert len(route.standin.images(request)) == 1
    body = request.body
    sent = body["response_format"]["json_schema"] if "response_format" in body else body["output_config"]["format"]
    assert sent["schema"] == schema


def test_a_built_in_namespaced_tool_runs(codex, route):
    route.standin.queue(Reply(search_tools("get goal")), Reply(call_found("goals.get_goal", {})), "No goal yet.")

    assert codex.exec(route.model, "What is the goal?").answer == "No goal yet."
    assert "remainingTokens" in route.standin.requests[-1].text


def work(thread, standin, word, **switch):
    """Run a turn with reasoning and a shell command, whose result is the word in capitals."""
    standin.queue(Reply(Think(f"About {word}."), shell(f"echo {word} | tr a-z A-Z")), f"Did {word}.")
    turn = thread.turn(f"Do {word}.", **switch)
    assert standin.refusals == []
    assert turn.answer == f"Did {word}."
    assert word.upper() in standin.requests[-1].text


def interrupt_after_a_thought(thread, standin):
    """Leave the history ending in reasoning, which no upstream takes back as it is."""
    standin.queue(Reply(Think("This will take long."), "Half a sente", Stall()))
    thread.begin("Write an essay.")
    thread.wait_for("item/agentMessage/delta")
    assert thread.interrupt().status == "interrupted"
    assert standin.requests[-1].peer_closed.wait(PATIENCE_SECONDS)
