"""How the Responses upstreams fail, and what the caller learns."""

import pytest

from tests.end_to_end.test_failures import EVERY_KIND, PROSE
from tests.harness.chatgpt import OPENAI_MODEL, PLAN_MODEL
from tests.harness.client import refusal
from tests.harness.items import WEATHER
from tests.harness.programs import PATIENCE_SECONDS
from tests.standins.responses import PLAN, error_body, frame
from tests.standins.script import Call, Cut, HttpError, Raw, Reply, Stall, Stop


@pytest.mark.parametrize("kind", EVERY_KIND)
def test_a_failure_has_our_code_and_our_words(client, route, kind):
    answer, code = EVERY_KIND[kind]
    if kind == "no credit" and route.standin.flavour == PLAN:
        code = "usage_limit_reached"
    route.standin.queue(answer)

    error = client.stream(route.model, tools=[WEATHER]).error

    assert error["type"] == code
    is_quoted = kind == "rejected request" and route.standin.flavour != PLAN
    assert (PROSE in error["message"]) == is_quoted
    assert len(route.standin.requests) == 1


def test_a_plan_error_means_the_same_before_and_inside_the_stream(client, plan):
    """fixtures/stages/classify/openai/plan-errors has the plan's other errors."""
    upstream_code = "subscription_sharing_usage_limit_exceeded"
    body = error_body(upstream_code, PROSE)
    failed = frame("response.failed", response={"status": "failed", **body})
    flat = frame("error", code=upstream_code, message=PROSE)
    plan.queue(HttpError(429, body), Reply(Raw(failed)), Reply(Raw(flat)), Reply(Raw(frame("error", **body))))

    for _ in range(4):
        error = client.stream(PLAN_MODEL).error
        assert error["type"] == "usage_limit_reached"
        assert "chatgpt.com/settings/usage" in error["message"]


def test_a_refused_access_token_is_not_blamed_on_an_api_key_nor_refreshed(client, issuer, plan):
    plan.queue(HttpError(401, {"detail": PROSE}))

    assert "gateway login chatgpt" in client.stream(PLAN_MODEL).error["message"]
    assert issuer.token_requests == []


def test_a_discovery_with_a_refused_token_says_to_sign_in(gateway, issuer, plan, login):
    login.sign_in(issuer).ended = True

    assert "gateway login chatgpt" in gateway.run("discover", "chatgpt").stderr
    plan.refusals.clear()


def test_a_plan_that_refuses_flex_is_final(client, plan):
    plan.queue(HttpError(400, {"detail": "Unsupported service_tier: flex"}))

    assert client.stream(PLAN_MODEL, service_tier="flex").error["code"] == "invalid_prompt"


def test_a_throttle_that_follows_an_unexplained_failure_is_still_read(client, api):
    unexplained = frame("response.failed", response={"status": "failed", "error": None})
    throttle = frame("error", **error_body("rate_limit_exceeded", "Retry after 7 seconds.", "too_many_requests"))
    api.queue(Reply(Raw(unexplained + throttle), Cut(tidy=True)), Reply(Raw(unexplained), Cut(tidy=True)))

    assert "try again in 7s" in client.stream(OPENAI_MODEL).error["message"]
    assert refusal(client.post(OPENAI_MODEL)) == (503, "upstream_unavailable")


@pytest.mark.parametrize(
    "reply",
    [Reply(Call("get_weather"), stop=Stop.OUTPUT_LIMIT), Reply(Call("get_weather"), Cut(tidy=True))],
    ids=["output limit", "cut"],
)
def test_no_call_of_an_unfinished_answer_is_released(client, route, reply):
    route.standin.queue(reply)

    stream = client.stream(route.model, tools=[WEATHER])

    assert stream.response["status"] == "failed"
    assert stream.items("function_call") == []


def test_a_truncated_answer_still_reaches_the_ledger_with_its_usage(gateway, api):
    api.queue(Reply("Half", stop=Stop.OUTPUT_LIMIT, input_tokens=4321))

    gateway.client.stream(OPENAI_MODEL, headers={"thread-id": "truncated"})

    assert gateway.ledger_row(thread_id="truncated")["input_tokens"] == 4321


def test_text_arrives_at_once_and_hanging_up_stops_the_upstream(client, gpt):
    gpt.standin.queue(Reply("Half", Stall()))

    with client.open(gpt.model) as stream:
        assert "Half".startswith(stream.read_until("response.output_text.delta")["delta"])

    assert gpt.standin.requests[0].peer_closed.wait(PATIENCE_SECONDS)
