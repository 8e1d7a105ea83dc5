"""The errors that only the ChatGPT plan's endpoint has."""

from collections.abc import Callable

from translate.core import failures
from translate.core.failures import Code, Failure
from translate.stages.classify import errors as upstream_errors
from translate.stages.classify.errors import UpstreamError


def _limit_reached() -> Failure:
    message = "The ChatGPT plan's limit, or your cap for this app, is reached. See https://chatgpt.com/settings/usage"
    return Failure(Code.USAGE_LIMIT_REACHED, message)


def _not_eligible() -> Failure:
    message = "This ChatGPT account may not use its plan in other apps. That takes a Plus or Pro plan."
    return Failure(Code.UPSTREAM_REJECTED, message)


def _not_covered() -> Failure:
    message = "The ChatGPT plan does not cover something in this request, such as its service tier or a tool."
    return Failure(Code.UPSTREAM_REJECTED, message)


_BY_CODE: dict[str, Callable[[], Failure]] = {
    "subscription_sharing_usage_limit_exceeded": _limit_reached,
    "subscription_sharing_user_not_eligible": _not_eligible,
    "subscription_sharing_usage_unavailable": failures.unavailable,
    "subscription_sharing_user_unavailable": failures.unavailable,
    "subscription_sharing_unsupported_capability": _not_covered,
    "subscription_sharing_route_not_supported": _not_covered,
    "subscription_sharing_invalid_user": failures.key_refused,
    "chatpass_v2_scope_not_authorized": _not_covered,
    "chatpass_v2_invalid_authorization_context": _not_covered,
}


def classify(provider_id: str, error: UpstreamError) -> Failure:
    return about_login(provider_id, _plan_failure(error) or upstream_errors.classify(error))


def about_login(provider_id: str, failure: Failure) -> Failure:
    """Make an authentication failure speak of the login, because a plan has no API key to blame."""
    if failure.code is not Code.LOGIN_REQUIRED:
        return failure
    message = f"ChatGPT no longer accepts this login. Sign in again with `gateway login {provider_id}`."
    return Failure(Code.LOGIN_REQUIRED, message, upstream_code=failure.upstream_code)


def _plan_failure(error: UpstreamError) -> Failure | None:
    for code in error.codes:
        if verdict := _BY_CODE.get(code, _limit_reached if code.endswith("usage_limit_exceeded") else None):
            failure = verdict()
            failure.upstream_code = code if code in _BY_CODE else "other"
            return failure
    return None
