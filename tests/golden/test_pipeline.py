"""What the pipeline decides over several steps or requests: when output goes, overflows, and the ledger's row."""

import json

import pytest

from tests.harness.trip import NOW, Trip
from translate.callers.responses.overflows import Overflows
from translate.core import failures
from translate.core.limits import FIVE_HOURS, MONTH, WEEK, Limit
from translate.pipeline import MAX_ERROR_BYTES
from translate.settings.config_file import parse_config
from translate.stages.route.index import ModelIndex
from translate.upstreams.claude.lines import LimitInfo, LimitPeriod
from translate.upstreams.claude.plan_limits import limits_in
from translate.upstreams.copilot.handshake import limits_after
from translate.upstreams.credentials import Access
from translate.upstreams.login import refresh

CONTEXT_WINDOW = 8192
INDEX = ModelIndex(
    parse_config(f"""
        [providers.first]
        type = "claude-subscription"

        [providers.api]
        type = "chat-completions"
        baseUrl = "https://api.example/v1"
        modelMetadata.known.contextWindow = {CONTEXT_WINDOW}
    """),
    {},
)
TEXT = b'data: {"choices": [{"delta": {"content": "Half"}}], "usage": {"prompt_tokens": 5}}\n\n'
END = b'data: {"choices": [{"finish_reason": "stop"}]}\n\n'
ANSWERS = {
    "fits": TEXT + END,
    "overflows": TEXT + b'data: {"error": {"code": "context_length_exceeded"}}\n\n',
    "is cut": TEXT,
}


def begun(metadata=None, model="api/known", *, stream=True, **options):
    headers = {"x-codex-turn-metadata": json.dumps({"thread_id": "a", "window_number": 0} | (metadata or {}))}
    trip = Trip(INDEX, json.dumps({"model": model, "input": "Go", "stream": stream}).encode(), headers, **options)
    trip.render_http(lambda provider: Access())
    return trip


def answered(answer, *request, **options):
    trip = begun(*request, **options)
    trip.answer_http([ANSWERS[answer]])
    return trip


def test_a_streams_head_waits_for_the_upstreams():
    trip = begun()
    assert trip.output.head is None
    trip.step(trip.translation.receive_head, 200, {})
    assert trip.is_stream and trip.output.head[1]["x-reasoning-included"] == "true"


@pytest.mark.parametrize(("heartbeats", "status"), [(0, 503), (1, 200)])
def test_a_failure_is_an_http_error_only_until_the_first_heartbeat(heartbeats, status):
    trip = begun()
    for _ in range(heartbeats):
        trip.step(trip.translation.heartbeat)
    trip.step(trip.translation.fail, refresh.temporarily_failed())
    assert (trip.output.head[0], trip.response()["error"]["code"]) == (status, "upstream_unavailable")


def test_a_caller_that_does_not_stream_gets_nothing_before_the_end():
    trip = begun(stream=False)
    trip.step(trip.translation.heartbeat)
    trip.step(trip.translation.receive_head, 200, {})
    trip.step(trip.translation.receive_data, TEXT)
    assert trip.output.head is None


def test_an_error_page_without_end_is_classified_from_its_start():
    trip = begun()
    trip.step(trip.translation.receive_head, 502, {})
    trip.step(trip.translation.receive_data, b"x" * (MAX_ERROR_BYTES + 1))
    assert trip.record.error_code == "upstream_unavailable"


def test_a_failure_after_the_end_changes_nothing():
    trip = answered("fits")
    trip.translation.fail(failures.internal())
    assert (trip.translation.take_output(), trip.record.outcome) == (None, "completed")


def test_a_plans_limits_reach_the_caller_unless_they_have_reset():
    trip = answered("fits", plan_limits={"api": [Limit(FIVE_HOURS, 90, NOW), Limit(WEEK, 40, NOW + 1)]})
    assert {name: value for name, value in trip.output.head[1].items() if "percent" in name} == {
        "x-codex-primary-used-percent": "40"
    }


@pytest.mark.parametrize(("earlier", "family"), [("api", "codex"), ("removed", "codex"), ("first", "plan-api")])
def test_only_the_first_plan_has_codexs_own_family_of_headers(earlier, family):
    trip = answered("fits", plan_limits={earlier: [], "api": [Limit(WEEK, 40)]})
    assert {name: value for name, value in trip.output.head[1].items() if "percent" in name or "name" in name} == {
        f"x-{family}-primary-used-percent": "40",
        f"x-{family}-limit-name": "api",
    }


def test_a_refusals_head_has_the_limits_that_were_reported_during_the_request():
    plan_limits = {}
    trip = begun(plan_limits=plan_limits)
    plan_limits["api"] = [Limit(WEEK, 100)]
    trip.step(trip.translation.fail, failures.allowance_spent())
    assert trip.output.head[1]["x-codex-primary-used-percent"] == "100"


def test_a_claude_limit_that_refuses_is_spent_whatever_share_comes_with_it():
    periods = {"five_hour": LimitPeriod(0.42, NOW), "seven_day": LimitPeriod(0.1, NOW + 1)}
    info = LimitInfo(status="rejected", rate_limit_type="five_hour", unified_windows=periods)
    assert limits_in(info) == [Limit(FIVE_HOURS, 100, NOW), Limit(WEEK, 10, NOW + 1)]


@pytest.mark.parametrize(("code", "after"), [("quota_exceeded", [Limit(MONTH, 100, NOW)]), ("other", [])])
def test_copilots_quota_is_spent_only_if_the_refusal_says_so(code, after):
    assert limits_after(failures.out_of_credit().with_upstream_code(code), [Limit(MONTH, 88, NOW)]) == after


@pytest.mark.parametrize(
    ("kind", "verdict", "is_advised"),
    [
        ("compaction", failures.allowance_spent, True),
        ("compaction", failures.out_of_credit, True),
        ("compaction", failures.unavailable, False),
        ("turn", failures.allowance_spent, False),
    ],
)
def test_a_compaction_whose_model_is_out_of_reach_names_the_way_out(kind, verdict, is_advised):
    trip = begun({"request_kind": kind})
    trip.step(trip.translation.fail, verdict())
    error = trip.response()["error"]
    assert error["message"].startswith(verdict().message) and error["type"] == verdict().code
    assert ("with /model, then run /compact" in error["message"]) == is_advised


def test_the_ledgers_row_names_the_request_and_counts_what_a_cancelled_one_has_spent():
    trip = begun()
    trip.step(trip.translation.receive_head, 200, {})
    trip.step(trip.translation.receive_data, TEXT)
    record, shape = trip.translation.ledger_row()
    assert (record.provider, record.route, record.model, record.thread_id) == ("api", "chat-completions", "known", "a")
    assert (record.outcome, record.input_tokens, shape) == ("cancelled", 5, None)
    assert answered("fits").translation.ledger_row()[1].model == "api/known"


OVERFLOW = ("overflows",)
TOLD, COMPACTS = "context_length_exceeded", "compacts"


@pytest.mark.parametrize(
    ("requests", "outcomes"),
    [
        pytest.param([OVERFLOW] * 4, [TOLD, COMPACTS, TOLD, COMPACTS], id="never twice in a row"),
        pytest.param([OVERFLOW, ("overflows", {"window_number": 1})], [TOLD, TOLD], id="compacted in between"),
        pytest.param([OVERFLOW, ("fits",), OVERFLOW], [TOLD, None, TOLD], id="a turn has fitted in between"),
        pytest.param(
            [OVERFLOW, ("fits", {"request_kind": "memory"}), OVERFLOW],
            [TOLD, None, COMPACTS],
            id="only a side request has fitted",
        ),
        pytest.param([OVERFLOW, ("overflows", {"thread_id": "b"})], [TOLD, TOLD], id="another thread"),
        pytest.param([OVERFLOW, ("overflows", {"request_kind": "compaction"})], [TOLD, TOLD], id="a compaction"),
        pytest.param([("overflows", {"window_number": None})] * 2, [TOLD, TOLD], id="another caller than Codex"),
        pytest.param([("overflows", {}, "api/unknown")] * 2, [TOLD, TOLD], id="unknown context window"),
        pytest.param([OVERFLOW, ("is cut",)], [TOLD, "upstream_disconnected"], id="another failure"),
    ],
)
def test_only_a_repeated_overflow_makes_codex_compact(requests, outcomes):
    overflows = Overflows()
    responses = [answered(*request, overflows=overflows).response() for request in requests]
    seen = [COMPACTS if one.get("end_turn") is False else one["error"] and one["error"]["code"] for one in responses]
    assert seen == outcomes


def test_the_full_context_window_reaches_codex_and_not_the_ledger():
    overflows = Overflows()
    trip = [answered("overflows", overflows=overflows) for _ in range(2)][-1]
    assert (trip.response()["status"], trip.response()["usage"]["total_tokens"]) == ("completed", CONTEXT_WINDOW)
    assert (trip.record.error_code, trip.record.input_tokens) == ("context_length_exceeded", 5)
