"""The ChatGPT login as running gateways use it."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness.chatgpt import PLAN_MODEL, LoginFile, plan_provider, signed_in
from tests.harness.client import refusal
from tests.harness.programs import PATIENCE_SECONDS, eventually
from tests.standins.issuer import ABSENT, PROSE, HangUp, Rotate, oauth_error
from tests.standins.responses import error_body
from tests.standins.script import Fail, HttpError, Reply, Stall, StreamError, Trouble

REQUIRES_LOGIN = "ChatGPT provider requires login"


@pytest.fixture
def own_gateway(new_gateway, plan, issuer):
    return signed_in(new_gateway({"providers": {"chatgpt": plan_provider(plan)}}), issuer)


def test_50_requests_over_two_processes_cause_one_token_request(gateway, new_gateway, issuer, plan, login):
    second = new_gateway({"providers": {"chatgpt": plan_provider(plan)}})
    (second.home / "logins").symlink_to(login.path.parent)
    gateways = [gateway, second.start()]
    stall = Stall()
    issuer.queue(Rotate(stall=stall))
    plan.always("Served.")
    login.expire()

    with ThreadPoolExecutor(50) as pool:
        answers = pool.map(lambda number: gateways[number % 2].client.stream(PLAN_MODEL).text, range(50))
        stall.wait_until_reached()
        assert all(each.answers() for each in gateways)
        stall.release()
        assert list(answers) == ["Served."] * 50

    assert len(issuer.token_requests) == 1
    assert {request.headers["authorization"] for request in plan.requests} == {f"Bearer {login.read()['access_token']}"}


def test_a_replacement_is_saved_after_the_caller_has_gone(gateway, issuer, plan, login):
    stall = Stall()
    issuer.queue(Rotate(stall=stall))
    login.expire()

    with gateway.client.send(PLAN_MODEL, stream=True, headers={"thread-id": "leaves-early"}):
        stall.wait_until_reached()
    gateway.ledger_row(thread_id="leaves-early", outcome="cancelled")
    stall.release()

    eventually(lambda: login.read()["refresh_token"] in issuer.secrets[-2:], "the replacement to be saved")
    assert plan.requests == []


def test_a_stopping_gateway_waits_for_the_replacement(own_gateway, issuer):
    login, stall = LoginFile(own_gateway.start().home), Stall()
    issuer.queue(Rotate(stall=stall))
    login.expire()
    with own_gateway.client.send(PLAN_MODEL, stream=True):
        stall.wait_until_reached()

    own_gateway.process.terminate()
    eventually(lambda: not own_gateway.answers(), "the gateway to stop listening")
    stall.release()
    own_gateway.process.wait(PATIENCE_SECONDS)

    assert login.read()["refresh_token"] in issuer.secrets[-2:]


@pytest.mark.parametrize(
    ("answer", "reason", "upstream_code"),
    [
        (oauth_error(400, "invalid_grant"), " (refresh rejected: invalid_grant)", "invalid_grant"),
        (oauth_error(401, PROSE), " (refresh rejected: other)", "other"),
        (HttpError(403, PROSE.encode()), "", None),
        (Rotate({"scope": "openid"}), "", None),
    ],
    ids=["known code", "unknown code", "no code", "plan scopes lost"],
)
def test_a_rejected_refresh_requires_login(gateway, issuer, plan, login, answer, reason, upstream_code):
    issuer.queue(answer)
    login.expire()
    earlier = len(gateway.telemetry("request_failed"))

    error = gateway.client.stream(PLAN_MODEL).error

    assert (error["type"], error["code"]) == ("login_required", "invalid_prompt")
    assert error["message"] == REQUIRES_LOGIN + reason
    assert (len(issuer.token_requests), plan.requests) == (1, [])

    def is_recorded():
        records = gateway.telemetry("request_failed")[earlier:]
        return ("login_required", upstream_code) in [(each["code"], each.get("upstream_code")) for each in records]

    eventually(is_recorded, "the failure's telemetry")


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (oauth_error(503, "temporarily_unavailable"), " (temporarily_unavailable)"),
        (HangUp(), ""),
        (Rotate({"expires_in": ABSENT}), ""),
    ],
    ids=["outage", "network failure", "malformed reply"],
)
def test_a_passing_failure_is_a_plain_503_and_the_next_request_refreshes(client, issuer, plan, login, answer, reason):
    issuer.queue(answer)
    plan.queue("Back.")
    login.expire()

    reply = client.post(PLAN_MODEL, stream=True)

    assert refusal(reply) == (503, "upstream_unavailable")
    assert reply.json()["error"]["message"] == f"ChatGPT login refresh failed temporarily{reason}; retry shortly"
    assert len(issuer.token_requests) == 1
    assert client.stream(PLAN_MODEL).text == "Back."


def test_lost_plan_scopes_cost_no_further_token_request(client, issuer, plan, login):
    issuer.queue(Rotate({"scope": "openid"}))
    login.expire()

    assert [client.stream(PLAN_MODEL).error["message"] for _ in range(2)] == [REQUIRES_LOGIN] * 2
    assert len(issuer.token_requests) == 1


def test_an_unreadable_credential_file_requires_login_and_is_left_alone(client, issuer, plan, login):
    login.write("{")

    assert client.stream(PLAN_MODEL).error["message"] == REQUIRES_LOGIN
    assert login.path.read_text() == "{"


def test_codex_rides_out_a_passing_failure_and_stops_at_a_rejection(codex, issuer, plan, login):
    issuer.queue(oauth_error(503, "temporarily_unavailable"), Rotate(), oauth_error(401, "refresh_token_expired"))
    plan.queue("Refreshed.")

    login.expire()
    assert codex.exec(PLAN_MODEL, "Go.").answer == "Refreshed."
    login.expire()
    assert codex.exec(PLAN_MODEL, "Go.").failure == f"{REQUIRES_LOGIN} (refresh rejected: refresh_token_expired)"
    assert len(issuer.token_requests) == 3


def test_only_an_explicit_discovery_spends_a_refresh_token(own_gateway, issuer, plan):
    LoginFile(own_gateway.home).expire()

    own_gateway.start()

    (skipped,) = eventually(lambda: own_gateway.telemetry("model_metadata_skipped"), "the skip to be recorded")
    assert skipped["provider"] == "chatgpt"
    assert (issuer.token_requests, plan.lookups) == ([], [])

    assert own_gateway.run("discover", "chatgpt").returncode == 0
    assert len(issuer.token_requests) == 1
    eventually(lambda: PLAN_MODEL in own_gateway.client.catalog(), "the plan's models")


@pytest.mark.parametrize("command", ["models", "status", "doctor"])
def test_a_command_that_only_looks_spends_no_refresh_token(own_gateway, issuer, command):
    LoginFile(own_gateway.home).expire()

    assert "Traceback" not in own_gateway.run(command).stderr
    assert issuer.token_requests == []


def test_no_token_or_upstream_description_is_ever_shown_or_recorded(own_gateway, issuer, plan):
    login = LoginFile(own_gateway.start().home)
    said = f"{PROSE} {login.read()['access_token']} {login.read()['refresh_token']}"
    refreshes = [
        HttpError(400, {"error": said, "error_description": said}),
        HttpError(500, error_body(said, said)),
        HttpError(200, said.encode()),
        Rotate({"expires_in": said}),
    ]
    inferences = [
        *(Fail(trouble, said) for trouble in Trouble),
        HttpError(403, {"detail": said}),
        HttpError(400, error_body(said, said, said, said)),
        Reply("Half", StreamError(Trouble.NO_CREDIT, said)),
        Reply(stop=said),
    ]
    issuer.queue(*refreshes)
    plan.queue(*inferences)
    login.expire()

    replies = [own_gateway.client.post(PLAN_MODEL) for _ in refreshes + inferences]
    commands = [own_gateway.run(command) for command in ("status", "doctor", "usage")]
    own_gateway.stop()
    login.path.unlink()

    assert all(reply.is_error for reply in replies)
    assert len(own_gateway.ledger(outcome="failed")) == len(own_gateway.telemetry("request_failed")) == len(replies)
    shown = [[reply.text, dict(reply.headers)] for reply in replies] + [[run.stdout, run.stderr] for run in commands]
    everything = json.dumps(shown).encode() + own_gateway.everything_written()
    assert [secret for secret in (PROSE, *issuer.secrets) if secret.encode() in everything] == []
