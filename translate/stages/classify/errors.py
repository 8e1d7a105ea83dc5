"""The failure that an HTTP upstream's error means.

One set of rules serves all vendors, because compatible servers and proxies pass on each other's errors.
The status is asked last: a 400 can be an overflow, a 429 a spent balance and a 500 a model without vision.
"""

import re
from collections.abc import Mapping

from msgspec.structs import replace

from translate.core import failures
from translate.core.failures import Failure, Verdict
from translate.stages.classify import meanings, network
from translate.stages.classify.error_shapes import UpstreamError, from_document, read_response
from translate.stages.classify.meanings import Meaning

__all__ = ["LONGEST_THROTTLE_MINUTES", "UpstreamError", "classify", "from_document", "from_response"]

# Codex sits out a throttle's wait in silence, so an allowance that returns later than this is reported as a limit.
LONGEST_THROTTLE_MINUTES = 59

_DECISIVE_CODES: dict[str, Verdict] = {
    code: verdict
    for verdict, codes in {
        failures.overflow: "context_length_exceeded exceed_context_size_error request_too_large 1261",
        failures.out_of_credit: """insufficient_quota billing_error credit_balance_exhausted organization_on_hold
            organization_spend_limit_exceeded project_spend_limit_exceeded organization_usage_limit_exceeded
            enforced_spend_limit_reached contract_spend_limit_reached linked_organization_spend_limit_reached
            exceeded_current_quota_error Arrearage 1008 1113""",
        failures.allowance_spent: "1308 1310 2056",
        failures.refused: """invalid_prompt bio_policy cyber_policy misalignment_policy_violation content_filter
            content_policy_violation data_inspection_failed""",
        failures.key_refused: "invalid_api_key authentication_error",
        failures.unknown_upstream_model: "model_not_found DeploymentNotFound",
        failures.image_refused: "image_dimensions_too_large",
    }.items()
    for code in codes.split()
}

# An error inside a stream has no status of its own.
_STATUS_OF_CODE = {
    code: status
    for status, codes in {
        400: """invalid_request_error invalid_request BadRequestError INVALID_ARGUMENT invalid_encrypted_content
            unknown_parameter array_above_max_length media_processing_failed tool_use_failed""",
        403: "permission_error",
        404: "not_found_error",
        409: "conflict_error",
        429: """rate_limit_error rate_limit_exceeded slow_down too_many_requests RESOURCE_EXHAUSTED
            ramp_limit_exceeded schema_compilation_rate_limit_exceeded""",
        500: "api_error server_error timeout_error overloaded_error server_is_overloaded",
    }.items()
    for code in codes.split()
}

# The first meaning that fits decides. These hold with any status, as local servers answer 500 to a bad request.
_FAULTS: tuple[tuple[Meaning, Verdict], ...] = (
    (meanings.NO_CALL, failures.required_call_missing),
    (meanings.MALFORMED_CALL, failures.malformed_call),
    (meanings.LONG_PROMPT, failures.overflow),
    (meanings.MANY_IMAGES, failures.overflow),
    (meanings.LARGE_REQUEST, failures.overflow),
    (meanings.NO_IMAGES, failures.no_image_support),
    (meanings.NO_TOOLS, failures.no_tool_support),
    (meanings.TEMPLATE_FAULT, failures.template_fault),
)
# From a failing server these words are about its own insides, and a retry may get through.
_FAULTS_OF_A_REFUSAL: tuple[tuple[Meaning, Verdict], ...] = (
    (meanings.TWO_SIZES, failures.overflow),
    (meanings.NO_EFFORT, failures.no_such_effort),
    (meanings.BAD_IMAGE, failures.image_refused),
    (meanings.BAD_KEY, failures.key_refused),
    (meanings.UNKNOWN_MODEL, failures.unknown_upstream_model),
    (meanings.SOME_QUOTA, failures.out_of_credit),
)

_BY_STATUS: dict[int, Verdict] = {
    401: failures.key_refused,
    402: failures.out_of_credit,
    404: failures.unknown_upstream_model,
    408: failures.unavailable,
    413: failures.overflow,
    498: failures.unavailable,  # No spare capacity in a cheaper tier.
}
_LIMIT_AND_REQUEST = re.compile(r"limit:? (\d{1,12}),.{0,30}?requested:? ~?(\d{1,12})")


def from_response(status: int, headers: Mapping[str, str], body: bytes) -> UpstreamError:
    error = read_response(status, headers, body)
    # With 200, some servers answer with an error, and some with the whole reply instead of a stream.
    return replace(error, status=_status_of(error) or 400)


def classify(error: UpstreamError) -> Failure:
    text, status = meanings.plain(error), _status_of(error)
    failure = (
        network.by_status(status)
        or _by_rate(error, text)
        or _by_code(error)
        or _by_account(error, text)
        or _by_words(error, text, status)
        or _by_status(error, text, status or 500)
    )
    listed = (code for code in error.codes if code in _DECISIVE_CODES or code in _STATUS_OF_CODE)
    return failure.with_upstream_code(next(listed, "other" if error.codes else None))


def _status_of(error: UpstreamError) -> int | None:
    return error.status or next((_STATUS_OF_CODE[code] for code in error.codes if code in _STATUS_OF_CODE), None)


def _by_rate(error: UpstreamError, text: str) -> Failure | None:
    """Judge the limits on a rate that come with the code of something else."""
    if meanings.TOKEN_RATE.is_in(text):
        sizes = _LIMIT_AND_REQUEST.search(text)
        if error.status == 413 or meanings.NEVER_FITS.is_in(text) or (sizes and int(sizes[2]) > int(sizes[1])):
            return failures.over_token_rate()
    if "insufficient_quota" in error.codes and meanings.RATE_QUOTA.is_in(text):
        return failures.throttled(error.retry_after)
    return None


def _by_code(error: UpstreamError) -> Failure | None:
    return next((_DECISIVE_CODES[code]() for code in error.codes if code in _DECISIVE_CODES), None)


def _by_account(error: UpstreamError, text: str) -> Failure | None:
    if error.quotas:  # The words and the wait are the same for a day's quota as for a minute's.
        daily = any("perday" in quota.lower() for quota in error.quotas)
        return failures.allowance_spent() if daily else failures.throttled(error.retry_after)
    if meanings.SPENT_BALANCE.is_in(text):
        return failures.out_of_credit()
    if error.status != 401 and meanings.SPENT_ALLOWANCE.is_in(text):  # With 401, what has expired is the login.
        returns_soon = error.retry_after is not None and error.retry_after <= LONGEST_THROTTLE_MINUTES * 60
        return failures.throttled(error.retry_after) if returns_soon else failures.allowance_spent()
    if error.retry_after is None and meanings.ASKS_FOR_MONEY.is_in(text):
        return failures.out_of_credit()
    return None


def _by_words(error: UpstreamError, text: str, status: int | None) -> Failure | None:
    throttle = meanings.THROTTLE.is_in(text)
    if meanings.FULL_WINDOW.is_in(text) and not (throttle and status == 429):
        return failures.overflow()
    if status == 429 or (throttle and status not in (401, 402)):
        return failures.throttled(error.retry_after)
    failing = status is not None and status >= 500
    if status == 402 or ((failing or status is None) and meanings.PASSING_TROUBLE.is_in(text)):
        return None
    faults = _FAULTS if failing else _FAULTS + _FAULTS_OF_A_REFUSAL
    return next((verdict() for meaning, verdict in faults if meaning.is_in(text)), None)


def _by_status(error: UpstreamError, text: str, status: int) -> Failure:
    if "media_processing_failed" in error.codes:
        return failures.image_refused()
    if "permission_error" in error.codes:
        return failures.access_denied()
    if status in _BY_STATUS and not meanings.NO_HOST.is_in(text):
        return _BY_STATUS[status]()
    if status >= 500 and status != 501:
        return failures.unavailable()
    unexplained = failures.access_denied() if status == 403 else failures.rejected()
    unexplained.provider_words = error.words
    return unexplained
