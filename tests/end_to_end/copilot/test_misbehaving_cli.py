"""Faults that the real CLI cannot be made to show, so a relay falsifies its output.

Each kind is here once. fixtures/upstreams/copilot/breaches has the variants.
"""

import json

import pytest

from tests.end_to_end.copilot.support import PRIVATE_PROSE, assert_final, wait_until_gone, weather
from tests.harness.programs import eventually
from tests.standins.script import Reply

RPC_ERROR = {"code": -32603, "message": PRIVATE_PROSE}


def event(kind, **data):
    return {"type": kind, "data": data}


def during_the_turn(message):
    return {"assistant.usage": {"before": [message]}}


def usage_with(**fields):
    return {"assistant.usage": {"change": fields}}


BREACHES = {
    "own key": (usage_with(isByok=True), "session_refused"),
    "permission request": (during_the_turn({"id": 1, "method": "permission.request", "params": {}}), "session_refused"),
    "broken framing": ({"assistant.usage": {"garble": True}}, "session_refused"),
}


@pytest.mark.parametrize(("rules", "code"), BREACHES.values(), ids=BREACHES)
def test_a_breach_fails_the_request_for_good_and_ends_the_cli(cli, service, thread, rules, code):
    cli.tamper(rules)
    service.queue("An answer.")

    assert_final(thread.say("Hello"), code)
    wait_until_gone(cli)
    assert len(service.requests) == 1


FAILED_STARTS = {
    "newer protocol": ({"connect": {"change": {"protocolVersion": 4}}}, "cli_unavailable"),
    "exit at once": ({"connect": {"exit": True}}, "session_refused"),
    "session refused": ({"session.create": {"error": RPC_ERROR}}, "session_refused"),
}


@pytest.mark.parametrize(("rules", "code"), FAILED_STARTS.values(), ids=FAILED_STARTS)
def test_a_failed_start_is_final_and_not_tried_again(gateway, cli, service, thread, rules, code):
    cli.tamper(rules)
    starts_before = len(cli.started())

    stream = thread.say("Hello")

    assert_final(stream, code)
    assert PRIVATE_PROSE not in str(stream.events) + gateway.log()
    assert len(cli.started()) == starts_before + 1
    wait_until_gone(cli)
    assert service.requests == []


def test_a_failed_delivery_is_final_and_not_replayed(cli, service, thread):
    # The real CLI did take the result, so its answer is kept from the gateway.
    cli.tamper({"session.tools.handlePendingToolCall": {"change": {"success": False}}, "session.idle": {"drop": True}})
    service.queue(Reply(weather()), "Unseen.")
    thread.say("Hello")
    starts_before = len(cli.started())

    assert_final(thread.answer("Sunny"), "session_refused")
    assert len(cli.started()) == starts_before


def test_a_session_that_stirs_between_requests_is_ended(cli, service, thread, tmp_path):
    signal, expiry = tmp_path / "now", event("external_tool.completed", requestId="r")
    cli.tamper({"external_tool.requested": {"after": [expiry], "when_file": str(signal)}})
    service.queue(Reply(weather()), "Started over.")
    thread.say("Hello")
    cli.stop_tampering()

    signal.touch()

    wait_until_gone(cli)
    assert thread.answer("Sunny").text == "Started over."
    thread.assert_sessions_began("new", "session_dead")


def test_a_request_to_the_host_is_declined(cli, service, thread, tmp_path):
    record = tmp_path / "record.jsonl"
    question = {"id": "q", "method": "something.new", "params": {}}
    cli.tamper({"session.create": {"before": [question]}, "record": str(record)})
    service.queue("An answer.")

    assert thread.say("Hello").text == "An answer."
    (reply,) = eventually(lambda: [line for line in record.read_text().splitlines() if '"q"' in line], "the reply")
    assert json.loads(reply)["error"]["code"] == -32601
