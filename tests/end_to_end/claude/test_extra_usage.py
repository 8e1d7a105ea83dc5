"""The ledger marks the requests that a plan served as paid extra usage."""

import time

from tests.harness.programs import eventually
from tests.standins.claude_plan import unified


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
