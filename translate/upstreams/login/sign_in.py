"""The browser sign-in: an authorization code with PKCE, whose first callback also registers the client."""

import base64
import hashlib
import re
from urllib.parse import parse_qsl, urlencode

from msgspec import Struct

from translate.core.user_error import UserError
from translate.upstreams.login.stored import PLAN_SCOPES, StoredLogin
from translate.upstreams.login.token_reply import RESOURCE, Grant, read_token_reply

APP_NAME = "Responses Gateway"
AUTHORIZE_PATH = "/api/accounts/authorize"
CALLBACK_PATH = "/auth/callback"
UNREGISTERED = "dynamic_agent_client"
SCOPES = ("openid", "profile", "email", "offline_access", *PLAN_SCOPES)

_is_client_id = re.compile(r"[A-Za-z0-9_-]{1,200}").fullmatch


class Attempt(Struct, frozen=True, kw_only=True):
    """The values of one sign-in, from its start to its callback."""

    issuer: str
    host_id: str
    port: int
    # These three are fresh random values.
    state: str
    nonce: str
    verifier: str
    previous: StoredLogin | None = None  # What an earlier sign-in left.

    @property
    def redirect_uri(self) -> str:
        return f"http://127.0.0.1:{self.port}{CALLBACK_PATH}"


class Callback(Struct, frozen=True):
    """What the browser brings back from the issuer."""

    code: str
    client_id: str


class Tokens(Struct, frozen=True):
    """The tokens that a sign-in gave. They must not be trusted until the ID token is verified."""

    grant: Grant
    refresh_token: str | None
    id_token: str


def authorization_url(attempt: Attempt) -> str:
    challenge = base64.urlsafe_b64encode(hashlib.sha256(attempt.verifier.encode()).digest()).rstrip(b"=")
    query = {
        "response_type": "code",
        **_client_parameters(attempt.previous),
        "ext_agent_host_id": attempt.host_id,
        "redirect_uri": attempt.redirect_uri,
        "scope": " ".join(SCOPES),
        "resource": RESOURCE,
        "state": attempt.state,
        "nonce": attempt.nonce,
        "code_challenge": challenge.decode(),
        "code_challenge_method": "S256",
    }
    return f"{attempt.issuer}{AUTHORIZE_PATH}?{urlencode(query)}"


def _client_parameters(previous: StoredLogin | None) -> dict[str, str]:
    if previous is None:
        return {"client_id": UNREGISTERED, "agent_name_hint": APP_NAME}
    # The issuer remembers that plan usage was declined, and asks again only when told to.
    was_declined = previous.access_token and not previous.covers_plan
    return {"client_id": previous.client_id} | ({"prompt": "consent"} if was_declined else {})


def belongs_to(attempt: Attempt, url: str) -> bool:
    """Return whether a callback answers this attempt.

    Any local program or web page can reach the callback, so a stranger's must not end the attempt.
    """
    return _parameters(url).get("state") == attempt.state


def read_callback(attempt: Attempt, url: str) -> Callback:
    parameters = _parameters(url)
    if parameters.get("error") == "access_denied":
        raise UserError("The sign-in was declined in the browser.")
    if "error" in parameters or "code" not in parameters:
        raise UserError("ChatGPT did not complete the sign-in. Try again.")
    known_id = attempt.previous.client_id if attempt.previous else None
    client_id = parameters.get("client_id", known_id)
    if client_id is None or client_id == UNREGISTERED or not _is_client_id(client_id):
        raise UserError("ChatGPT did not register the gateway. Try again.")
    if known_id not in (None, client_id):
        raise other_account()
    return Callback(parameters["code"], client_id)


def _parameters(url: str) -> dict[str, str]:
    return dict(parse_qsl(url.strip().partition("#")[0].partition("?")[2]))


def exchange_form(attempt: Attempt, callback: Callback) -> dict[str, str]:
    return {
        "grant_type": "authorization_code",
        "client_id": callback.client_id,
        "code": callback.code,
        "code_verifier": attempt.verifier,
        "redirect_uri": attempt.redirect_uri,
        "resource": RESOURCE,
    }


def read_exchange(status: int, body: bytes, now: float) -> Tokens:
    reply = read_token_reply(status, body, now)
    if reply.error == "invalid_grant":
        raise UserError("ChatGPT refused the sign-in (invalid_grant). It needs a Plus or Pro plan; if so, try again.")
    if reply.grant is None or reply.id_token is None:
        reason = f" ({reply.error})" if reply.error else ""
        raise UserError(f"ChatGPT gave no usable tokens{reason}. Try again shortly.")
    return Tokens(reply.grant, reply.refresh_token, reply.id_token)


def new_login(attempt: Attempt, callback: Callback, tokens: Tokens, subject: str) -> StoredLogin:
    if attempt.previous and attempt.previous.subject not in (None, subject):
        raise other_account()
    login = StoredLogin(
        issuer=attempt.issuer, client_id=callback.client_id, subject=subject, refresh_token=tokens.refresh_token
    )
    return tokens.grant.apply(login)


def other_account() -> UserError:
    advice = "Sign in with that one, or free the provider with `gateway logout --forget` and its id."
    return UserError(f"This provider belongs to another ChatGPT account. {advice}")


def revocation_form(login: StoredLogin) -> dict[str, str]:
    return {"token": login.refresh_token or "", "token_type_hint": "refresh_token", "client_id": login.client_id}
