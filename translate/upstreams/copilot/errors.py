"""The failures of the Copilot route, and which of them an error of the CLI means."""

import re

from msgspec.structs import replace

from translate.core import failures, jsontext
from translate.core.failures import Code, Failure, Verdict
from translate.stages.classify import errors as upstream_errors
from translate.upstreams.copilot.wire import CallFailure, SessionError

INSTALL = "npm install -g @github/copilot"


def unsupported() -> Failure:
    message = f"The gateway cannot speak this Copilot CLI's protocol. Update the gateway, and the CLI with `{INSTALL}`."
    return Failure(Code.CLI_UNAVAILABLE, message)


def signed_out() -> Failure:
    advice = "Run `copilot login`, or `gateway login PROVIDER` if the provider has its own command or env."
    return Failure(Code.LOGIN_REQUIRED, f"The Copilot CLI is not signed in, or its login has ended. {advice}")


def github_down() -> Failure:
    message = "The Copilot CLI could not reach GitHub. Check the network, and retry shortly."
    return Failure(Code.UPSTREAM_UNAVAILABLE, message)


def out_of_quota() -> Failure:
    message = (
        "The Copilot plan's quota is used up, or its billing is not set up. Check your Copilot settings on GitHub."
    )
    return Failure(Code.INSUFFICIENT_QUOTA, message)


def model_not_enabled() -> Failure:
    message = "This model is not enabled for your Copilot account. `gateway discover` lists those that are."
    return Failure(Code.MODEL_NOT_FOUND, message)


def no_thread() -> Failure:
    return failures.invalid(
        "This request has history but no `thread-id` header, so each of its rounds would cost a premium request. "
        'Send that header, or accept the cost with `copilotSessions = { mode = "oneshot" }` in gateway.toml.'
    )


def _stopped(reason: str) -> Failure:
    """Return the failure for a session that was stopped. It is final, because sending the history again is billed."""
    return Failure(Code.SESSION_REFUSED, f"The Copilot CLI {reason}. Send your message again to start a new session.")


def session_not_opened() -> Failure:
    return _stopped("could not open a session with this model, these tools and these settings")


def other_model() -> Failure:
    return _stopped("turned to another model, provider or key, and was stopped")


def overstepped() -> Failure:
    return _stopped("tried to act on its own, and was stopped")


def inconsistent() -> Failure:
    return Failure(Code.INCOMPLETE_TURN, "The Copilot CLI's final answer differs from what it streamed. Ask again.")


_BY_CODE: dict[str, Verdict] = {
    "model_max_prompt_tokens_exceeded": failures.overflow,
    "model_not_supported": model_not_enabled,
    "quota_exceeded": out_of_quota,
    "session_quota_exceeded": out_of_quota,
    "billing_not_configured": out_of_quota,
}
# The shared table speaks of API keys and base URLs, which this route has none of.
_REWORDED: dict[Code, Verdict] = {
    Code.LOGIN_REQUIRED: signed_out,
    Code.INSUFFICIENT_QUOTA: out_of_quota,
    Code.MODEL_NOT_FOUND: model_not_enabled,
}
_BY_ERROR_TYPE: dict[str, Verdict] = {
    "authentication": signed_out,
    "authorization": signed_out,
    "policy": failures.access_denied,
    "quota": out_of_quota,
    "context_limit": failures.overflow,
}
_WEEKLY = "user_weekly_rate_limited"
_RATE_LIMITS = {
    _WEEKLY,
    "user_global_rate_limited",
    "user_model_rate_limited",
    "integration_rate_limited",
    "rate_limited",
}

# The CLI reports the wait only in its own sentence, in one of these two forms.
_RESET_IN = re.compile(r"reset (in(?: (\d{1,3}) hours?)?(?: (\d{1,2}) minutes?)?)")
_RESET_ON = re.compile(r"reset (on [A-Z][a-z]{2,8} \d{1,2}, \d{4} at \d{1,2}:\d\d\s[AP]M)")


def of_attempt(attempt: CallFailure) -> Failure:
    if attempt.failure_kind == "transport":
        return failures.disconnected()
    error = upstream_errors.from_document(jsontext.parse_object(attempt.error_message) or attempt.error_message)
    codes = (attempt.error_code, *error.codes) if attempt.error_code else error.codes
    if known := next((code for code in codes if code in _BY_CODE), None):
        return _BY_CODE[known]().with_upstream_code(known)
    shared = upstream_errors.classify(replace(error, status=attempt.status_code, codes=codes))
    verdict = _REWORDED.get(shared.code)
    return verdict().with_upstream_code(shared.upstream_code) if verdict else shared


def of_turn(error: SessionError, last_attempt: Failure | None) -> Failure:
    """Return the failure that a failed turn means.

    Only the attempt has the upstream's code, and only the turn's error has the time at which a limit resets.
    """
    if error.error_type == "rate_limit":
        return _rate_limit(error).with_upstream_code(error.error_code if error.error_code in _RATE_LIMITS else "other")
    return last_attempt or _BY_ERROR_TYPE.get(error.error_type, failures.incomplete)()


def _rate_limit(error: SessionError) -> Failure:
    soon, on_a_date = _RESET_IN.search(error.message), _RESET_ON.search(error.message)
    minutes = int(soon[2] or 0) * 60 + int(soon[3] or 0) if soon else 0
    if error.error_code != _WEEKLY and not on_a_date and minutes <= upstream_errors.LONGEST_THROTTLE_MINUTES:
        return failures.throttled(minutes * 60 or None)
    limit = "weekly limit" if error.error_code == _WEEKLY else "usage limit"
    reset = soon if minutes else on_a_date
    when = f" It resets {reset[1]}." if reset else ""
    return Failure(Code.USAGE_LIMIT_REACHED, f"Copilot's {limit} is reached.{when} Wait, or pick another model.")
