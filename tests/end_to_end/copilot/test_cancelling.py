"""A caller that hangs up leaves nothing running and nothing on disk."""

import contextlib
import http.client
import json

import pytest

from tests.end_to_end.copilot.support import (
    LIVE,
    NPM_LIVE,
    NPM_ONESHOT,
    ONESHOT,
    session_folders,
    wait_until_gone,
    wait_until_removed,
)
from tests.harness.items import user
from tests.harness.programs import PATIENCE_SECONDS, eventually
from tests.standins.copilot import NANO_CREDITS_PER_CALL
from tests.standins.script import Reply, Stall


def hang_up_in_mid_answer(gateway, service, thread):
    """Return the session's folder."""
    folders_before = session_folders(gateway)
    service.queue(Reply("Half an answer", Stall()))
    with thread.open(user("Hello")) as stream:
        stream.read_until("response.output_text.delta")
        (folder,) = session_folders(gateway) - folders_before
    return folder


@pytest.mark.parametrize("provider", [NPM_LIVE, NPM_ONESHOT])
def test_a_cancel_ends_the_launcher_and_its_child(gateway, service, npm_cli, new_thread, provider):
    thread, folders_before = new_thread(provider), session_folders(gateway)
    service.queue(Reply("Half an answer", Stall()))

    with thread.open(user("Hello")) as stream:
        stream.read_until("response.output_text.delta")
        (folder,) = session_folders(gateway) - folders_before
        assert len(npm_cli.members(npm_cli.started()[-1])) >= 2

    assert service.requests[0].peer_closed.wait(PATIENCE_SECONDS)
    wait_until_gone(npm_cli)
    wait_until_removed(folder)
    assert gateway.ledger_row(thread_id=thread.id)["outcome"] == "cancelled"
    assert len(service.requests) == 1


def test_the_request_after_a_cancel_sends_the_history_once(gateway, service, thread):
    hang_up_in_mid_answer(gateway, service, thread)
    service.queue("A whole answer.")

    assert thread.say("Once more.").text == "A whole answer."
    assert service.requests[-1].text.count("Hello") == 1
    thread.assert_sessions_began("new", "interrupted")


def test_a_live_session_is_aborted_first_and_killed_if_it_does_not_answer(gateway, cli, service, thread, tmp_path):
    record = tmp_path / "record.jsonl"
    cli.tamper({"session.abort": {"drop": True}, "record": str(record)})

    folder = hang_up_in_mid_answer(gateway, service, thread)

    wait_until_gone(cli)
    wait_until_removed(folder)
    assert json.loads(record.read_text().splitlines()[-1])["method"] == "session.abort"


def test_a_cancel_during_the_start_costs_no_model_call(gateway, cli, service, thread, tmp_path):
    record = tmp_path / "record.jsonl"
    cli.tamper({"session.create": {"drop": True}, "record": str(record)})

    # The response head may wait for the CLI, so the harness's client would not return.
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", gateway.port)) as connection:
        body = json.dumps(thread.fields | {"input": "Hello", "stream": True})
        headers = {"authorization": f"Bearer {gateway.token}", "content-type": "application/json"}
        connection.request("POST", "/v1/responses", body, headers | thread.headers())
        eventually(lambda: record.exists() and "session.create" in record.read_text(), "the CLI to start")

    wait_until_gone(cli)
    assert service.requests == []


@pytest.mark.parametrize("provider", [LIVE, ONESHOT])
def test_usage_reported_before_a_cancel_is_kept(gateway, cli, service, new_thread, provider):
    # The turn stays open after its usage, and a last delta tells the caller that the usage has passed.
    marker = {"type": "assistant.reasoning_delta", "data": {"reasoningId": "r", "deltaContent": "Past the usage."}}
    withheld = {kind: {"drop": True} for kind in ("assistant.message", "model.call_final_result", "session.idle")}
    cli.tamper({"assistant.usage": {"after": [marker]}, **withheld})
    thread = new_thread(provider)
    service.queue("An answer.")

    with thread.open(user("Hello")) as stream:
        stream.read_until("response.reasoning_summary_text.delta")

    row = gateway.ledger_row(thread_id=thread.id, outcome="cancelled")
    assert row["input_tokens"] == service.requests[0].usage.input_tokens
    assert row["credits"] == NANO_CREDITS_PER_CALL / 1e9


def test_usage_reported_during_the_abort_is_kept(gateway, cli, service, thread):
    late = {"type": "assistant.usage", "data": {"model": "gpt-5.4", "inputTokens": 4321, "outputTokens": 12}}
    cli.tamper({"session.abort": {"before": [late]}})

    hang_up_in_mid_answer(gateway, service, thread)

    assert gateway.ledger_row(thread_id=thread.id, outcome="cancelled")["input_tokens"] == 4321
    eventually(
        lambda: any(record["input_tokens"] == 4321 for record in gateway.telemetry("request_cancelled")),
        "the usage in the telemetry",
    )


@pytest.mark.parametrize("manner", ["silent", "chatty"])
def test_a_stray_process_that_holds_the_pipe_does_not_hold_the_cancel(gateway, cli, service, new_thread, manner):
    cli.tamper({"stray": manner})
    thread = new_thread(ONESHOT)

    folder = hang_up_in_mid_answer(gateway, service, thread)

    wait_until_gone(cli)
    wait_until_removed(folder)
    assert gateway.ledger_row(thread_id=thread.id)["outcome"] == "cancelled"
