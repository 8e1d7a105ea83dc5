"""The ledger marks the requests that a plan served as paid extra usage."""

import time

import pytest

from tests.end_to_end.claude.site import weather
from tests.harness.programs import eventually
from tests.standins.claude_plan import unified
from tests.standins.script import Reply


def test_extra_usage_is_marked_until_it_ends_though_the_cli_tells_of_it_once(site, plan):
    plan.always("Done.")
    thread = site.thread()
    window = {"representative-claim": "five_hour", "reset": int(time.time()) + 3_600}

    plan.headers = unified(window | {"status": "rejected", "overage-status": "allowed"})
    for text in ("One", "Two", "Three"):
        thread.say(text)
    plan.headers = unified(window | {"status": "allowed"})
    thread.say("Four")

    eventually(lambda: len(site.gateway.ledger(thread_id=thread.id)) == 4, "four ledger rows")
    assert [row["extra_usage"] for row in site.gateway.ledger(thread_id=thread.id)] == [1, 1, 1, 0]


@pytest.mark.parametrize("reply", ["Done.", Reply(weather())], ids=["text", "call"])
def test_a_one_shot_request_is_marked_too(site, plan, reply):
    plan.always(reply)
    window = {"representative-claim": "five_hour", "reset": int(time.time()) + 3_600}
    marks = []

    for status in ({"status": "rejected", "overage-status": "allowed"},) * 2 + ({"status": "allowed"},) * 2:
        plan.headers = unified(window | status)
        thread = site.thread("oneshot")
        thread.say("One")
        marks.append(site.gateway.ledger_row(thread_id=thread.id)["extra_usage"])

    assert marks == [1, 1, 0, 0]
