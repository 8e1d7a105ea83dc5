"""What a failed request tells its caller, the log and `gateway explain --last`."""

import json

import pytest

from tests.harness.trip import Trip
from translate.core import failures
from translate.records.failed_request import MAX_KEPT_BYTES
from translate.settings.config_file import parse_config
from translate.stages.route.index import ModelIndex
from translate.upstreams.credentials import Access

KEY = "the-secret-key"
INDEX = ModelIndex(
    parse_config("""
        [providers]
        api.type = "chat-completions"
        api.baseUrl = "https://api.example/v1"
        api.headers.x-team = "red"
        api.query.sig = "a b/c+defg"
        plan = { type = "codex-subscription" }
        claude = { type = "claude-subscription" }
    """),
    {},
)


def sent(model="api/model", text="Go"):
    trip = Trip(INDEX, json.dumps({"model": model, "input": text, "stream": True}).encode())
    trip.render_session() if model.startswith("claude") else trip.render_http(lambda provider: Access(KEY, KEY))
    return trip


def refused_with(words, model="api/model"):
    trip, failure = sent(model), failures.rejected()
    failure.provider_words = words
    trip.step(trip.translation.fail, failure)
    return trip.response()["error"]["message"].removeprefix(failures.rejected().message)


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        ("Unknown field\r\n\x1b[2J\u202e `top_k`", "Unknown field [2J `top_k`"),
        (f"x{KEY}x is odd", "x[hidden]x is odd"),
        ("team red is retired", "team [hidden] is retired"),
        ("?sig=a%20b%2Fc%2Bdefg, a b/c+defg", "?sig=[hidden], [hidden]"),
        ("sk-proj-12**********abcd, Bearer eyJhbGciOiJIUzI1NiJ9.e30", "[hidden], [hidden]"),
        ("x" * 290 + KEY + "y" * 50, "x" * 290 + "[hidden..."),
    ],
    ids=["one line", "key", "short header", "query", "other keys", "masked before it is cut"],
)
def test_the_providers_words_end_the_message_as_one_short_line_without_secrets(words, shown):
    assert refused_with(words) == f" The provider said: {shown}"


@pytest.mark.parametrize(("words", "model"), [("No.", "plan/model"), ("No.", "claude/model"), (" \n", "api/model")])
def test_a_plans_words_and_blank_ones_are_not_shown(words, model):
    assert refused_with(words, model) == ""


@pytest.mark.parametrize(
    ("request_id", "logged"), [("req_1", ", request id req_1"), ("a\x1b[2J", ""), (KEY, ", request id [hidden]")]
)
def test_the_log_line_has_the_status_and_the_request_id_and_no_prose(request_id, logged):
    trip = sent()
    trip.answer_http([b'{"error": "prose"}'], 400, {"x-request-id": request_id})
    line = trip.translation.failed_request().log_line()
    assert line == f"A request for 'api/model' failed: upstream_rejected, HTTP 400{logged}"


def test_what_was_sent_is_kept_within_its_size():
    small, large = sent(text=f"My key is {KEY}"), sent(text="a" * 2 * MAX_KEPT_BYTES + "the end")
    assert small.translation.failed_request() is None
    for trip in (small, large):
        trip.answer_http([], 400)
    kept = small.translation.failed_request()
    assert kept.destination == "POST https://api.example/v1/chat/completions"
    assert json.loads(kept.sent)["messages"] == [{"role": "user", "content": "My key is [hidden]"}]
    text = large.translation.failed_request().sent
    assert len(text) < MAX_KEPT_BYTES + 100 and "bytes are left out" in text and "the end" in text


def test_a_cli_request_is_kept_as_its_seed_and_an_unrouted_one_as_nothing():
    trip = sent("claude/model", "A question")
    trip.step(trip.translation.fail, failures.unavailable())
    assert "A question" in trip.translation.failed_request().sent
    unrouted = sent("nobody/model").translation.failed_request()
    assert (unrouted.destination, unrouted.log_line()) == (None, "A request failed: model_not_found")
