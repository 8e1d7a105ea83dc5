"""Each trouble in the words of each flavour."""

from tests.standins.responses.flavours import API, PLAIN, PLAN
from tests.standins.script import HttpError, Trouble

INVALID = "invalid_request_error"

# The status, type, code and message.
_API_ERRORS = {
    Trouble.OVERFLOW: (400, INVALID, "context_length_exceeded", "The input is larger than the model's window."),
    Trouble.TOO_LARGE: (413, INVALID, None, "The request is too large."),
    Trouble.THROTTLE: (429, "tokens", "rate_limit_exceeded", "Too many tokens a minute."),
    Trouble.OUTAGE: (503, "service_unavailable_error", "server_is_overloaded", "The servers are busy."),
    Trouble.BAD_KEY: (401, INVALID, "invalid_api_key", "The key is not valid."),
    Trouble.NO_CREDIT: (429, "insufficient_quota", "insufficient_quota", "The quota is spent."),
    Trouble.UNKNOWN_MODEL: (404, INVALID, "model_not_found", "No such model."),
    Trouble.REJECTED: (400, INVALID, "invalid_value", "Invalid request."),
}
ERRORS = {
    API: _API_ERRORS,
    PLAN: _API_ERRORS
    | {
        Trouble.OUTAGE: (503, INVALID, "subscription_sharing_usage_unavailable", "Usage cannot be checked."),
        Trouble.BAD_KEY: (401, INVALID, "subscription_sharing_invalid_user", "The user is not known."),
        Trouble.NO_CREDIT: (429, INVALID, "subscription_sharing_usage_limit_exceeded", "The limit is reached."),
        Trouble.REJECTED: (400, INVALID, "subscription_sharing_unsupported_capability", "Not supported."),
    },
    PLAIN: _API_ERRORS
    | {
        Trouble.OVERFLOW: (400, "exceed_context_size_error", 400, "The request exceeds the available context size."),
        Trouble.OUTAGE: (503, "unavailable_error", 503, "Loading model."),
        Trouble.REJECTED: (400, INVALID, 400, "Invalid request."),
    },
}


def http_error(flavour, trouble, prose=""):
    status, kind, code, message = ERRORS[flavour][trouble]
    waits = trouble is Trouble.THROTTLE and flavour != PLAN
    return HttpError(
        status, error_body(code, f"{message} {prose}".strip(), kind), {"retry-after": "1"} if waits else {}
    )


def error_body(code, message="", kind=INVALID, param=None):
    return {"error": {"message": message, "type": kind, "param": param, "code": code}}
