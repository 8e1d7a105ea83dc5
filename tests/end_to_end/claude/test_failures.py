"""What the caller is told when the service behind the CLI fails.

fixtures/upstreams/claude/lines has the variants, as the real CLI printed them.
"""

import time
from datetime import UTC, datetime, timedelta

import pytest

from tests.end_to_end.claude.site import SECRET, assert_final, assert_retryable, weather
from tests.harness.items import user
from tests.standins.claude_plan import SMALL_WINDOW_MODEL, api_error, limit_reached, unified
from tests.standins.script import Cut, Fail, Reply, Stall, StreamError, Trouble

BILLING = (
    "Claude billing or extra-usage credits are unavailable. "
    "Check your Claude billing settings and payment method, then retry."
)

FINAL = {
    "prompt too long": (Fail(Trouble.OVERFLOW, SECRET), "context_length_exceeded"),
    "refused login": (Fail(Trouble.BAD_KEY, SECRET), "login_required"),
}
RETRYABLE = {
    "throttle": (Fail(Trouble.THROTTLE, SECRET), "rate_limit_exceeded"),
    "overloaded": (Fail(Trouble.OUTAGE, SECRET), "upstream_unavailable"),
    "lost connection": (Reply(Cut()), "upstream_disconnected"),
    "stream that ends at once": (Reply(Cut(tidy=True)), "upstream_disconnected"),
    "error event": (Reply(StreamError(prose=SECRET)), "upstream_unavailable"),
    "error event after text": (Reply("So far", StreamError(prose=SECRET)), "upstream_unavailable"),
}


def fail_with(site, answer, provider="live"):
    """Return the failed stream, having checked that the session ended and kept the upstream's words to itself."""
    site.plan.always(answer)
    thread = site.thread(provider)
    stream = thread.say("Hello")
    site.wait_for_exit(site.newest_process())
    row = site.gateway.ledger_row(thread_id=thread.id)
    assert (row["outcome"], row["error_code"]) == ("failed", stream.error["type"])
    assert SECRET not in str(stream.events) + site.gateway.log() + str(site.gateway.telemetry()) + str(row)
    return stream


@pytest.mark.parametrize(("answer", "code"), FINAL.values(), ids=FINAL)
def test_a_refusal_is_final(site, answer, code):
    assert_final(fail_with(site, answer), code)


def test_missing_credits_are_final_and_point_to_the_billing_settings(site):
    stream = fail_with(site, Fail(Trouble.NO_CREDIT, SECRET))

    assert_final(stream, "insufficient_quota")
    assert stream.error["message"] == BILLING


@pytest.mark.parametrize(("answer", "code"), RETRYABLE.values(), ids=RETRYABLE)
def test_a_passing_fault_is_left_for_the_caller_to_retry(site, plan, answer, code):
    assert_retryable(fail_with(site, answer), code)
    assert len(plan.requests) == 1


def test_one_shot_mode_classifies_alike(site):
    assert_retryable(fail_with(site, Fail(Trouble.THROTTLE), "oneshot"), "rate_limit_exceeded")


def test_a_stream_cut_after_a_finished_call_releases_no_call(site, plan):
    plan.always(Reply(weather(), Cut(tidy=True)))

    stream = site.thread().say("Hello")
    site.wait_for_exit(site.newest_process())

    assert_retryable(stream, "upstream_disconnected")
    assert stream.items("function_call") == []


def test_the_cli_may_not_resume_a_stream_that_was_cut_after_text(site, plan):
    # The CLI can send its request to resume before it is killed. That answer must never reach the caller.
    plan.queue(Reply("So far", Cut(tidy=True)))
    plan.always("and the rest.")

    stream = site.thread().say("Hello")
    site.wait_for_exit(site.newest_process())

    assert_retryable(stream, "upstream_disconnected")
    assert "the rest" not in str(stream.events)


def test_a_spent_window_is_final_and_gives_the_reset_in_local_time_and_utc(site):
    reset = (datetime.now(UTC) + timedelta(days=1)).replace(hour=3, minute=20)

    stream = fail_with(site, limit_reached("five_hour", int(reset.timestamp()), SECRET))

    assert_final(stream, "usage_limit_reached")
    for fact in ("five-hour", "03:20 UTC", "12:20"):
        assert fact in stream.error["message"]


def test_a_reset_alone_proves_a_usage_limit_but_names_no_window(site):
    headers = unified({"status": "rejected", "reset": int(time.time()) + 3_600})

    stream = fail_with(site, api_error(429, "rate_limit_error", SECRET, headers))

    assert_final(stream, "usage_limit_reached")
    assert "five-hour" not in stream.error["message"]
    assert "weekly" not in stream.error["message"]


def test_a_limit_that_an_earlier_request_reported_does_not_make_a_throttle_final(site, plan):
    on_overage = {"status": "rejected", "representative-claim": "five_hour", "overage-status": "allowed"}
    plan.headers = unified(on_overage | {"reset": int(time.time()) + 3_600})
    thread = site.finished_thread()
    plan.queue(Fail(Trouble.THROTTLE))

    assert_retryable(thread.say("More."), "rate_limit_exceeded")


def test_a_prompt_that_the_cli_itself_finds_too_long_is_an_overflow(site, plan):
    stream = site.thread(model=SMALL_WINDOW_MODEL).say("many words " * 100_000)

    assert_final(stream, "context_length_exceeded")
    assert plan.requests == []


def test_silence_is_a_retryable_timeout_and_ends_the_inference(new_site, plan):
    site = new_site()
    thread = site.finished_thread()
    site.gateway.configure({"upstreamSilenceSeconds": 1, "providers": {"live": site.cli.provider()}})
    plan.queue(Reply("So far", Stall()))

    assert_retryable(thread.say("More."), "upstream_timeout")
    site.wait_until_nothing_is_left()


@pytest.fixture(scope="module", autouse=True)
def long_silence(shared_site, shared_plan):
    """It begins before the module's other tests, so that nobody waits for the CLI's ten seconds."""
    stall = Stall()
    shared_plan.reset()
    shared_plan.queue(Reply(stall))
    with shared_site.thread("watchful").open(user("Hello")) as stream:
        stall.wait_until_reached()
        yield stream


def test_silence_that_the_cli_notices_first_is_a_retryable_timeout(long_silence):
    assert_retryable(long_silence.finish(), "upstream_timeout")
