"""Real Codex, the gateway, the real Copilot CLI, and the stand-in."""

from itertools import pairwise

import pytest

from tests.end_to_end.copilot.support import LIVE, NPM_LIVE, ONESHOT, session_of
from tests.harness.coding_task import run_coding_task, shell
from tests.harness.programs import eventually
from tests.standins.copilot import CLAUDE, GPT, NANO_CREDITS_PER_CALL, quota_header
from tests.standins.script import Cut, Fail, Reply, Stall, Think, Trouble

CALLS_IN_THE_TASK = 6


@pytest.mark.parametrize(("provider", "model"), [(NPM_LIVE, GPT), (LIVE, CLAUDE)])
def test_the_coding_task_costs_one_premium_request_a_turn_when_live(codex, service, provider, model):
    run_coding_task(codex, service, f"{provider}/{model}")

    assert service.initiators == ["user", "agent", "agent", "agent", "user", "agent"]
    assert len(set(map(session_of, service.requests))) == 1


@pytest.mark.parametrize("model", [GPT, CLAUDE])
def test_the_coding_task_takes_a_session_a_request_when_one_shot(codex, service, model):
    run_coding_task(codex, service, f"{ONESHOT}/{model}")

    assert service.initiators == ["user"] * CALLS_IN_THE_TASK
    assert len(set(map(session_of, service.requests))) == CALLS_IN_THE_TASK


def test_ten_rounds_use_one_process_and_one_user_initiated_call(codex, gateway, service, cli):
    starts_before = len(cli.started())
    service.queue(*(Reply(Think("Go on."), shell(f"echo round $(({n} * 111))")) for n in range(10)), "All done.")

    run = codex.exec(f"{LIVE}/{CLAUDE}", "Count.")

    assert run.answer == "All done."
    assert "round 999" in service.requests[-1].text
    assert len(cli.started()) == starts_before + 1
    assert service.initiators == ["user"] + ["agent"] * 10
    for earlier, later in pairwise(service.requests):
        assert later.usage.cached_tokens == earlier.usage.input_tokens

    eventually(lambda: len(gateway.ledger(thread_id=run.thread_id)) == 11, "a ledger row for each round")
    columns = ("input_tokens", "cached_tokens", "cache_write_tokens", "output_tokens")
    for row, request in zip(gateway.ledger(thread_id=run.thread_id), service.requests, strict=True):
        assert [row[name] for name in columns] == [getattr(request.usage, name) for name in columns]
        assert row["credits"] == NANO_CREDITS_PER_CALL / 1e9


def test_a_thread_survives_an_interrupt_a_steer_and_a_compaction(codex, service):
    interrupted, steered = Stall(), Stall()
    service.queue(Reply("I will", interrupted), Reply("Next", steered), "Steered.", "A summary.", "Onward.")
    with codex.app_server() as server:
        thread = server.start_thread(f"{LIVE}/{GPT}")
        thread.begin("First question.")
        interrupted.wait_until_reached()
        assert thread.interrupt().status == "interrupted"

        thread.begin("Second question.")
        steered.wait_until_reached()
        thread.steer("Rather do this.")
        assert thread.finish().answer == "Steered."
        for words in ("First question.", "Second question.", "Rather do this."):
            assert service.requests[-1].text.count(words) == 1

        assert thread.compact().status == "completed"
        assert thread.turn("Go on.").answer == "Onward."
    assert "A summary." in service.requests[-1].text


def test_codex_compacts_after_an_overflow(codex, service):
    service.queue("Noted.", Fail(Trouble.OVERFLOW), "A summary.", "It fits now.")
    with codex.app_server() as server:
        thread = server.start_thread(f"{LIVE}/{GPT}")
        thread.turn("Remember this.")
        assert thread.turn("Too much.").error["codexErrorInfo"] == "contextWindowExceeded"
        assert thread.turn("Try again.").answer == "It fits now."
    assert "A summary." in service.requests[-1].text


def test_codex_retries_a_cut_answer_but_stops_at_a_final_failure_and_shows_our_message(codex, service):
    service.queue(Reply("Half an answer", Cut(tidy=True)), Fail(Trouble.NO_CREDIT))

    assert "Copilot plan's quota" in codex.exec(f"{LIVE}/{GPT}", "Hello").failure
    assert service.initiators == ["user", "user"]


def test_the_remaining_quota_reaches_codex(codex, service):
    service.headers = quota_header(percent_left=12, reset="2099-01-01T00:00:00Z")
    service.queue(Reply(shell("true")), "Done.")
    with codex.app_server() as server:
        server.start_thread(f"{LIVE}/{GPT}").turn("Hello")
    updates = [message for message in server.messages if message.get("method") == "account/rateLimits/updated"]

    window = updates[-1]["params"]["rateLimits"]["primary"]
    assert (window["usedPercent"], window["resetsAt"]) == (88, 4_070_908_800)
