"""A response reports the tier that was served."""

import pytest

from tests.end_to_end.claude.site import assert_final, weather
from tests.standins.claude_plan import FABLE, OPUS, api_error, unified
from tests.standins.script import Fail, Reply, Trouble


def without_extra_usage(reason):
    return api_error(429, "rate_limit_error", "No extra usage", unified({"overage-disabled-reason": reason}))


FALLBACKS = {
    "throttle": api_error(429, "rate_limit_error", "Slow down"),
    "overloaded": Fail(Trouble.OUTAGE),
    "out of credits": without_extra_usage("out_of_credits"),
    "extra usage disabled": without_extra_usage("org_level_disabled"),
    "not enabled": api_error(400, "invalid_request_error", "Fast mode is not enabled"),
}


def speeds(plan):
    return [request.body.get("speed") for request in plan.requests]


@pytest.mark.parametrize(("mode", "tier"), [("live", "priority"), ("oneshot", "fast")])
def test_fast_tool_and_text_turns_report_priority(site, plan, mode, tier):
    plan.queue(Reply(weather()), "Quick.")
    thread = site.thread(mode, FABLE, service_tier=tier)

    streams = [thread.say("Hello"), thread.answer("Rain")]

    assert [stream.response["service_tier"] for stream in streams] == ["priority", "priority"]
    assert speeds(plan) == ["fast", "fast"]


@pytest.mark.parametrize("refusal", FALLBACKS.values(), ids=FALLBACKS)
def test_a_fallback_to_standard_speed_completes_and_reports_default(site, plan, refusal):
    plan.queue(refusal, "Slow but sure.")

    stream = site.thread("live", FABLE, service_tier="priority").say("Hello")

    assert (stream.text, stream.response["service_tier"]) == ("Slow but sure.", "default")
    assert speeds(plan) == ["fast", None]


@pytest.mark.parametrize("reply", [Reply(weather()), Reply("Slow but sure.")], ids=["tool turn", "text turn"])
def test_a_one_shot_fallback_reports_default(site, plan, reply):
    plan.queue(FALLBACKS["out of credits"], reply)

    stream = site.thread("oneshot", FABLE, service_tier="priority").say("Hello")

    assert (len(stream.output), stream.response["service_tier"]) == (1, "default")


def test_a_thread_can_turn_fast_mode_on_and_off(site, plan):
    plan.always("Done.")
    thread = site.thread("live", FABLE)

    streams = [thread.say("Next.", service_tier=tier) for tier in ("flex", "priority", "auto")]

    assert [stream.response["service_tier"] for stream in streams] == ["default", "priority", "default"]
    assert speeds(plan) == [None, "fast", None]


def test_a_tier_that_the_model_lacks_is_refused_before_the_cli_starts(site):
    started = site.cli.started()

    assert_final(site.thread("live", OPUS, service_tier="priority").say("Hello"), "invalid_request")
    assert site.cli.started() == started
