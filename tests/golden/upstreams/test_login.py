"""The ChatGPT login's decisions. fixtures/upstreams/login/README.md describes the files."""

import json
from urllib.parse import parse_qsl

from msgspec.structs import asdict

from tests.golden.cases import each_case
from translate.core.failures import Failure
from translate.core.user_error import UserError
from translate.upstreams.login import identity, refresh, sign_in
from translate.upstreams.login.stored import encode_login, parse_login

NOW = 10_000
ISSUER = "https://issuer.example"


@each_case("upstreams/login/stored")
def test_what_a_stored_login_allows(case, snapshot):
    login = stored_login(case, case.json("case.json")["stored"])

    case.expect(snapshot, {"outcome.json": {"request": next_step(login)}})


@each_case("upstreams/login/refresh")
def test_what_a_token_reply_means(case, snapshot):
    given, before = case.json("case.json"), stored_login(case, {})

    outcome = refresh.read_outcome(before, given["status"], as_bytes(given["reply"]), NOW)

    after = parse_login(encode_login(outcome.login), ISSUER)
    changes = {name: value for name, value in asdict(after).items() if value != getattr(before, name)}
    result = {"stored": changes, "this request": shown(outcome.result), "later requests": next_step(after)}
    case.expect(snapshot, {"outcome.json": result})


@each_case("upstreams/login/sign-in")
def test_sign_in(case, snapshot):
    given = case.json("case.json")
    previous = stored_login(case, given["previous"]) if "previous" in given else None
    randoms = {"state": "the-state", "nonce": "the-nonce", "verifier": "the-verifier"}
    attempt = sign_in.Attempt(issuer=ISSUER, host_id="urn:uuid:the-host", port=1455, previous=previous, **randoms)
    try:
        outcome = finish_sign_in(attempt, given)
    except UserError as error:
        outcome = {"error": str(error)}
    case.expect(snapshot, {"outcome.json": outcome})


@each_case("upstreams/login/issuer")
def test_the_issuers_description_of_itself(case, snapshot):
    try:
        outcome = identity.read_endpoints(as_bytes(case.json("case.json")["reply"]), ISSUER)
    except UserError as error:
        outcome = {"error": str(error)}
    case.expect(snapshot, {"outcome.json": outcome})


@each_case("upstreams/login/sign-out")
def test_sign_out(case, snapshot):
    login = stored_login(case, case.json("case.json")["stored"])

    case.expect(
        snapshot, {"outcome.json": {"revocation": sign_in.revocation_form(login), "stored": login.signed_out()}}
    )


def finish_sign_in(attempt, given):
    """Take the steps in the order that `gateway login` does, with the ID token's signature taken as good."""
    address = f"{attempt.redirect_uri}?{given['callback']}"
    if not sign_in.belongs_to(attempt, address):
        return {"callback": "turned away"}
    callback = sign_in.read_callback(attempt, address)
    tokens = sign_in.read_exchange(given["status"], as_bytes(given["reply"]), NOW)
    expected = {"issuer": ISSUER, "client_id": callback.client_id, "nonce": attempt.nonce}
    subject = identity.verified_subject(as_bytes(given["claims"]), **expected, now=NOW)
    login = sign_in.new_login(attempt, callback, tokens, subject)
    page, _, query = sign_in.authorization_url(attempt).partition("?")
    return {
        "browser": [page, dict(parse_qsl(query))],
        "exchange": sign_in.exchange_form(attempt, callback),
        "stored": login,
        "later requests": next_step(login),
    }


def stored_login(case, changes):
    """`changes` apply to login.json. Text is the whole file."""
    return parse_login(as_bytes(changes if isinstance(changes, str) else case.json("login.json") | changes), ISSUER)


def next_step(login):
    try:
        access = refresh.current_access(refresh.usable(login, NOW), NOW)
    except Failure as failure:
        return shown(failure)
    return shown(access) if access else {"refreshes with": refresh.refresh_form(login)}


def shown(result):
    if not isinstance(result, Failure):
        return {"proceeds with": result.token}
    nature = "final" if result.code.final else "retryable"
    manner = f"HTTP {result.code.status} even when streaming" if result.plain_http else None
    fields = {nature: result.code, "message": result.message, "recorded": result.upstream_code, "sent as": manner}
    return {name: value for name, value in fields.items() if value}


def as_bytes(document):
    return (document if isinstance(document, str) else json.dumps(document)).encode()
