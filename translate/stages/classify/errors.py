"""An HTTP upstream's error, in any vendor's shape, and the failure that it means.

One table serves all vendors, because compatible servers and proxies pass on each other's errors.
The status alone does not classify: a 400 can be an overflow and a 429 a spent quota.
"""

import re
from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec import Struct

from translate.core import failures, jsontext
from translate.core.failures import Code, Failure, Verdict


class UpstreamError(Struct, frozen=True):
    """An upstream's error, read out of its vendor's shape."""

    status: int | None = None
    codes: tuple[str, ...] = ()  # From the most to the least specific.
    prose: str = ""  # It is only matched, and never passed on.
    retry_after: float | None = None


def _template_fault() -> Failure:
    message = "The server's chat template failed on this conversation. Check its template and tool-calling flags."
    return Failure(Code.UPSTREAM_REJECTED, message)


def _no_tool_support() -> Failure:
    return Failure(
        Code.UPSTREAM_REJECTED,
        "This model or server is not set up for tool calls. Pick another model, or start vLLM with "
        "--enable-auto-tool-choice and --tool-call-parser, or llama.cpp with --jinja.",
    )


def _image_refused() -> Failure:
    message = "The provider refused an image in this chat. Compact the chat, or pick another model."
    return Failure(Code.UPSTREAM_REJECTED, message)


_DECISIVE_CODES: dict[str, Verdict] = {
    code: verdict
    for verdict, codes in {
        failures.overflow: "context_length_exceeded exceed_context_size_error request_too_large",
        failures.out_of_credit: """insufficient_quota billing_error credit_balance_exhausted organization_on_hold
            organization_spend_limit_exceeded project_spend_limit_exceeded organization_usage_limit_exceeded
            enforced_spend_limit_reached contract_spend_limit_reached linked_organization_spend_limit_reached""",
        failures.refused: """invalid_prompt bio_policy cyber_policy misalignment_policy_violation content_filter
            content_policy_violation""",
        failures.key_refused: "invalid_api_key authentication_error",
        failures.unknown_upstream_model: "model_not_found",
    }.items()
    for code in codes.split()
}

_PROSE: dict[Verdict, re.Pattern[str]] = {
    failures.overflow: re.compile(
        r"prompt is too long|maximum context length|longer than the (maximum model|context) length"
        r"|exceeds the (available context size|context (length|window)|maximum number of tokens)"
        r"|trying to keep the first|context size has been exceeded|context_length_exceeded"
        r"|too many images|too much media|many-image|at most \d+ image|maximum of \d+ images"
    ),
    failures.out_of_credit: re.compile(r"credit balance is too low|you have reached your specified"),
    failures.key_refused: re.compile(r"api key not valid"),
    _no_tool_support: re.compile(r"enable-auto-tool-choice|requires --jinja|does not support tools"),
    _template_fault: re.compile(r"jinja exception|system message must be at the beginning"),
}

# An error inside a stream has no status of its own.
_STATUS_OF_CODE = {
    code: status
    for status, codes in {
        400: """invalid_request_error invalid_request BadRequestError INVALID_ARGUMENT invalid_encrypted_content
            unknown_parameter array_above_max_length image_dimensions_too_large media_processing_failed""",
        403: "permission_error",
        404: "not_found_error",
        409: "conflict_error",
        429: """rate_limit_error rate_limit_exceeded slow_down too_many_requests RESOURCE_EXHAUSTED
            ramp_limit_exceeded schema_compilation_rate_limit_exceeded""",
        500: "api_error server_error timeout_error overloaded_error server_is_overloaded",
    }.items()
    for code in codes.split()
}

_BY_STATUS: dict[int, Verdict] = {
    401: failures.key_refused,
    402: failures.out_of_credit,
    403: failures.access_denied,
    404: failures.unknown_upstream_model,
    408: failures.unavailable,
    413: failures.overflow,
    501: failures.rejected,
}
_IMAGE_CODES = {"image_dimensions_too_large", "media_processing_failed"}
_any_json = msgspec.json.Decoder()


def classify(error: UpstreamError) -> Failure:
    failure = _verdict(error)
    listed = (code for code in error.codes if code in _DECISIVE_CODES or code in _STATUS_OF_CODE)
    failure.upstream_code = next(listed, "other" if error.codes else None)
    return failure


def _verdict(error: UpstreamError) -> Failure:
    for code in error.codes:
        if code in _DECISIVE_CODES:
            return _DECISIVE_CODES[code]()
    status = error.status or _status_of(error.codes) or 500
    if status == 429:
        return failures.throttled(error.retry_after)
    for verdict, pattern in _PROSE.items():
        if pattern.search(error.prose):
            return verdict()
    if _IMAGE_CODES.intersection(error.codes):
        return _image_refused()
    return _BY_STATUS.get(status, failures.unavailable if status >= 500 else failures.rejected)()


def _status_of(codes: tuple[str, ...]) -> int | None:
    return next((_STATUS_OF_CODE[code] for code in codes if code in _STATUS_OF_CODE), None)


def from_response(status: int, headers: Mapping[str, str], body: bytes) -> UpstreamError:
    try:
        document = jsontext.decode(_any_json, body)
    except jsontext.UNREADABLE:
        document = body.decode(errors="replace")
    error = from_document(document)
    wait = _seconds(headers.get("retry-after"))
    if status == 200:  # Some servers answer with an error, and some with the whole reply instead of a stream.
        status = error.status or _status_of(error.codes) or 400
    return UpstreamError(status, error.codes, error.prose, error.retry_after if wait is None else wait)


def from_document(document: Any) -> UpstreamError:
    """Read `{"error": {...}}`, `{"error": "text"}`, `{"detail": "text"}`, the bare inner object, or a list of one."""
    if isinstance(document, list) and document:
        document = document[0]
    if isinstance(document, dict):
        document = document.get("error") or document
    error = document if isinstance(document, dict) else {"message": document}
    details, metadata = _object(error.get("details")), _object(error.get("metadata"))
    codes = (details.get("error_code"), metadata.get("error_type"), *map(error.get, ("code", "type", "status")))
    texts = (error.get("message"), error.get("detail"), metadata.get("raw"))
    prose = " ".join(text[:4000] for text in texts if isinstance(text, str)).lower()
    status = re.fullmatch(r"[45]\d\d", str(error.get("code")))
    wait = re.search(r"(?:try again|retry) (?:in|after) ([\d.]+) ?s", prose)
    return UpstreamError(
        status=int(status[0]) if status else None,
        codes=tuple(code for code in codes if isinstance(code, str) and code != "error"),
        prose=prose,
        retry_after=_seconds(wait[1]) if wait else None,
    )


def _object(value: object) -> jsontext.Json:
    return value if isinstance(value, dict) else {}


def _seconds(text: str | None) -> float | None:
    return float(text) if text and re.fullmatch(r"[0-9]{1,6}(\.[0-9]+)?", text) else None
