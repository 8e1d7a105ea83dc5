"""The user's `[limits]`, in a running server."""

import json
import time

from tests.end_to_end.claude.site import Site
from tests.harness.claude import ClaudeCli
from tests.harness.programs import eventually
from tests.harness.providers import CHAT_MODEL, CLAUDE_MODEL, chat_provider
from tests.standins.anthropic import OPUS
from tests.standins.chat import ChatStandIn
from tests.standins.claude_plan import ClaudePlanStandIn, unified
from tests.standins.script import Reply, Stall

COSTS_A_DOLLAR = Reply("Paid.", input_tokens=100_000)


def capped(providers, **limits):
    providers["api"]["modelMetadata"] = {OPUS: {"price": {"input": 10, "output": 0}}}
    return {"limits": limits, "providers": providers}


def test_codex_shows_the_cap_after_one_attempt_and_goes_on_once_it_is_raised(
    new_gateway, new_codex, providers, anthropic
):
    gateway = new_gateway(capped(providers, dailyDollars=1), clis=["codex"]).start()
    anthropic.queue(COSTS_A_DOLLAR, "Going on.")

    with new_codex(gateway).app_server() as server:
        thread = server.start_thread(CLAUDE_MODEL)
        assert thread.turn("One.").answer == "Paid."
        shown = thread.turn("Two.").failure
        gateway.configure(capped(providers, dailyDollars=5))
        assert thread.turn("Three.").answer == "Going on."

    assert "$1.00, which reaches your daily cap of $1.00" in shown
    assert "raise dailyDollars" in shown
    assert len(anthropic.requests) == 2
    eventually(lambda: len(gateway.ledger(outcome="completed")) == 2, "the last row")
    assert len(gateway.ledger(error_code="daily_cap_reached")) == 1


def test_a_cancelled_request_closes_the_day_for_all_that_is_billed(new_gateway, providers, anthropic, chat):
    providers["api"]["webSearch"] = True
    gateway = new_gateway(capped(providers, dailyDollars=1)).start()
    anthropic.queue(Reply("Half", Stall(), input_tokens=100_000))
    chat.queue("Free.")
    with gateway.client.open(CLAUDE_MODEL) as stream:
        stream.read_until("response.output_text.delta")

    compacting = {"x-codex-turn-metadata": json.dumps({"thread_id": "chat", "request_kind": "compaction"})}
    error = gateway.client.stream(CLAUDE_MODEL, headers=compacting).error
    search = {"model": CLAUDE_MODEL, "commands": {"search_query": [{"q": "otters"}]}}

    assert error["type"] == "daily_cap_reached"
    assert "then run /compact" in error["message"]
    assert "daily cap" in gateway.client.http.post("/v1/alpha/search", json=search).json()["output"]
    assert gateway.client.stream(CHAT_MODEL).text == "Free."
    assert len(anthropic.requests) == 1


def test_the_table_prices_the_day_across_a_restart_and_a_gap_is_reported(new_gateway, tmp_path):
    with ChatStandIn("deepseek", models=["deepseek-v4-pro", "unheard-of"]) as deepseek:
        providers = {"paid": chat_provider(deepseek, tmp_path)}
        gateway = new_gateway({"limits": {"dailyDollars": 0.001}, "providers": providers}).start()
        paid = "paid/deepseek-v4-pro"
        deepseek.always(COSTS_A_DOLLAR)
        for _ in range(2):
            assert gateway.client.stream("paid/unheard-of").text == "Paid."
        assert gateway.client.stream(paid).text == "Paid."
        assert gateway.client.stream(paid).error["type"] == "daily_cap_reached"

        assert (gateway.home / "server.log").read_text().count("does not count 'paid/unheard-of'") == 1
        gateway.stop()
        gateway.start(wait_for_discovery=False)

        assert gateway.client.stream(paid).error["type"] == "daily_cap_reached"
        assert len(deepseek.requests) == 3
        for command in ("status", "doctor"):
            printed = gateway.run(command).stdout
            assert "billed today" in printed
            assert "does not count 'paid/unheard-of'" in printed


def test_a_plan_is_refused_only_on_paid_extra_usage(new_gateway, tmp_path):
    with ClaudePlanStandIn() as plan:
        cli = ClaudeCli(plan, tmp_path)
        providers = {"plan": cli.provider()}
        gateway = new_gateway({"limits": {"dailyDollars": 0.01}, "providers": providers}).start()
        thread = Site(gateway, cli, plan).thread("plan")
        plan.always(COSTS_A_DOLLAR)
        assert thread.say("One.").text == "Paid."
        on_overage = {"status": "rejected", "representative-claim": "five_hour", "overage-status": "allowed"}
        plan.headers = unified(on_overage | {"reset": int(time.time()) + 3_600})
        assert thread.say("Two.").text == "Paid."
        gateway.ledger_row(extra_usage=1)  # The CLI tells of extra usage only after its answer.

        assert "paid extra usage" in thread.say("Three.").error["message"]


def test_a_chat_that_keeps_missing_the_cache_stops_until_it_is_compacted(new_gateway, providers, anthropic):
    gateway = new_gateway(capped(providers, stopOnCacheMisses=True)).start()
    anthropic.always(COSTS_A_DOLLAR)  # Only the instructions ever come from the cache.

    def send(kind="turn"):
        headers = {"x-codex-turn-metadata": json.dumps({"thread_id": "chat", "request_kind": kind})}
        return gateway.client.stream(CLAUDE_MODEL, instructions="Be brief. " * 3000, headers=headers)

    assert [send().text for _ in range(3)] == ["Paid."] * 3
    assert send().error["type"] == "cache_miss_stop"
    assert len(anthropic.requests) == 3
    assert [send("compaction").text, send().text] == ["Paid."] * 2
