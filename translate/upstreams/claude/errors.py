"""The failures of the Claude route, and which of them a failed turn means.

The CLI's error codes are tried first. Its error text is only matched against patterns, and never shown.
"""

import re
from collections.abc import Callable
from datetime import UTC, datetime

from translate.core import failures
from translate.core.failures import Code, Failure, Verdict
from translate.core.quoting import quoted
from translate.stages.classify.errors import UpstreamError, classify
from translate.upstreams.claude import plan_limits
from translate.upstreams.claude.lines import Assistant, LimitInfo, TurnResult

InLocalTime = Callable[[datetime], datetime]


def too_old(oldest: str) -> Failure:
    return Failure(Code.CLI_UNAVAILABLE, f"The Claude Code CLI is older than {oldest}. Run `claude update`.")


def signed_out() -> Failure:
    advice = "Run `claude auth login`, or `gateway login ID` for a provider with its own `env` or `command`."
    return Failure(Code.LOGIN_REQUIRED, f"Claude Code is not signed in to a Claude plan. {advice}")


def would_bill_a_key() -> Failure:
    return Failure(
        Code.LOGIN_REQUIRED,
        "Claude Code would bill an API key or a cloud account, not a Claude plan. Take the key out of the "
        "provider's `env` and run `claude auth login`, or use an anthropic-api provider.",
    )


def unpaid() -> Failure:
    return Failure(
        Code.INSUFFICIENT_QUOTA,
        "Claude billing or extra-usage credits are unavailable. "
        "Check your Claude billing settings and payment method, then retry.",
    )


def tool_dropped(name: str) -> Failure:
    advice = "Fix its schema, or turn that tool or its MCP server off in Codex."
    return failures.invalid(f"Claude Code does not accept the parameters of the tool {quoted(name)}. {advice}")


def _no_such_model() -> Failure:
    return Failure(Code.MODEL_NOT_FOUND, "This Claude plan has no such model. Pick one from `gateway models`.")


def _stalled() -> Failure:
    return Failure(Code.UPSTREAM_TIMEOUT, "Claude sent nothing for too long; retry.")


def _unexplained() -> Failure:
    return Failure(Code.UPSTREAM_REJECTED, "Claude Code ended the turn with an error. `gateway doctor` checks it.")


# Keys are values of `api_error`, `terminal_reason`, `api_error_type` and `error`, which are tried in that order.
_VERDICTS: dict[str | None, Verdict] = {
    "prompt_too_long": failures.overflow,
    "blocking_limit": failures.overflow,
    "request_too_large": failures.overflow,
    "long_context_credits_required": unpaid,
    "billing_error": unpaid,
    "request_forbidden": failures.access_denied,
    "authentication_failed": signed_out,
    "model_not_found": _no_such_model,
    "max_output_tokens": failures.truncated,
    "connection_failed": failures.disconnected,
    "stream_idle_timeout": _stalled,
    "server_error": failures.unavailable,
}
_CREDIT_REFUSALS = re.compile(r"credit balance is too low|out of extra usage|out of usage credits", re.IGNORECASE)
_SUBTYPES = ("error_during_execution", "error_max_turns", "error_max_budget_usd")


def of_turn(error: Assistant | None, result: TurnResult, rejection: LimitInfo | None, local: InLocalTime) -> Failure:
    """Return the failure that a failed turn means.

    `rejection` is the refusal that the plan's limits reported during this same request, if any.
    """
    report = error or result
    kind, status = error.error if error else None, report.api_error_status
    for sign in (report.api_error, result.terminal_reason, report.api_error_type, kind):
        if sign in _VERDICTS:
            return _VERDICTS[sign]().with_upstream_code(sign)
    if report.api_error == "usage_limit_reached" or (rejection and (kind == "rate_limit" or status == 429)):
        # The CLI does not repeat a report that an earlier request of the session has had.
        attached = error.api_error_params.rate_limit_info if error and error.api_error_params else None
        return _limit_reached(rejection or attached or LimitInfo(), local).with_upstream_code("usage_limit_reached")
    if kind == "rate_limit":
        return failures.throttled().with_upstream_code(kind)
    prose = f"{result.result} {result.errors}"[:4000]
    if _CREDIT_REFUSALS.search(prose):
        return unpaid()
    if status or report.api_error_type:
        return classify(UpstreamError(status, tuple(filter(None, [report.api_error_type])), prose))
    if error:  # The CLI has no name for a stream that ends before its first block.
        return failures.disconnected()
    return _unexplained().with_upstream_code(result.subtype if result.subtype in _SUBTYPES else "other")


def _limit_reached(info: LimitInfo, local: InLocalTime) -> Failure:
    period = plan_limits.period_name(info.rate_limit_type)
    sentences = [f"The Claude plan's {period or 'usage'} limit is reached."]
    if resets_at := plan_limits.reset_of(info):
        reset = datetime.fromtimestamp(resets_at, UTC)
        sentences.append(f"It resets on {local(reset):%a %d %b at %H:%M %Z} ({reset:%d %b %H:%M} UTC).")
    return Failure(Code.USAGE_LIMIT_REACHED, " ".join([*sentences, "Wait for the reset, or pick another model."]))
