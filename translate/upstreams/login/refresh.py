"""What a refresh means for the stored login and for the request that caused it.

A refresh token works once, and presenting it again ends the login. So a replacement is kept whatever else is
wrong with the reply, and a failed refresh is never repeated within a request.
"""

from msgspec import Struct
from msgspec.structs import replace

from translate.core.failures import Code, Failure
from translate.upstreams.credentials import Access
from translate.upstreams.login.stored import StoredLogin
from translate.upstreams.login.token_reply import RESOURCE, read_token_reply

REJECTIONS = (400, 401, 403)


class Outcome(Struct, frozen=True):
    """What a refresh led to. Store `login` first, then act on `result`."""

    login: StoredLogin
    result: Access | Failure


def usable(login: StoredLogin | None, now: float) -> StoredLogin:
    if login is None or not login.is_usable(now):
        raise login_required()
    return login


def current_access(login: StoredLogin, now: float) -> Access | None:
    """Return the login's access token and account, or None when a refresh is due."""
    if login.access_token is None or login.refresh_is_due(now):
        return None
    return Access(login.access_token, login.account)


def refresh_form(login: StoredLogin) -> dict[str, str]:
    return {
        "grant_type": "refresh_token",
        "client_id": login.client_id,
        "refresh_token": login.refresh_token or "",
        "resource": RESOURCE,
    }


def read_outcome(login: StoredLogin, status: int, body: bytes, now: float) -> Outcome:
    reply = read_token_reply(status, body, now)
    kept = replace(login, refresh_token=reply.refresh_token or login.refresh_token)
    if status in REJECTIONS:
        return Outcome(kept, login_required(reply.error))
    if reply.grant is None:
        return Outcome(kept, temporarily_failed(reply.error))
    renewed = reply.grant.apply(kept)
    if not renewed.covers_plan:
        return Outcome(replace(kept, scopes=renewed.scopes), login_required())
    return Outcome(renewed, Access(reply.grant.access_token, login.account))


def login_required(code: str | None = None) -> Failure:
    reason = f" (refresh rejected: {code})" if code else ""
    return Failure(Code.LOGIN_REQUIRED, f"ChatGPT provider requires login{reason}", upstream_code=code)


def temporarily_failed(code: str | None = None) -> Failure:
    reason = f" ({code})" if code else ""
    message = f"ChatGPT login refresh failed temporarily{reason}; retry shortly"
    return Failure(Code.UPSTREAM_UNAVAILABLE, message, upstream_code=code, plain_http=True)


def cannot_store() -> Failure:
    message = "The ChatGPT login cannot be saved. Check the free space and permissions of the gateway's state folder."
    return Failure(Code.UPSTREAM_UNAVAILABLE, message, plain_http=True)
