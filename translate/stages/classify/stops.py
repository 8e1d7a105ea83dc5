"""What each upstream's stop reason means. A function returns None if the answer is whole, and otherwise its failure."""

from collections.abc import Mapping

from translate.core import failures
from translate.core.failures import Code, Failure, Verdict

WHOLE = None


def empty_answer() -> Failure:
    message = "The model answered with neither text nor a tool call. Retry, or pick another model."
    return Failure(Code.UPSTREAM_UNAVAILABLE, message)


# A vendor keeps its own words in each format that it serves, and proxies pass them on, so these hold on all three.
_FAULTS: dict[str, Verdict] = {
    reason: verdict
    for verdict, reasons in {
        failures.truncated: "length max_tokens max_output_tokens",
        failures.overflow: "model_context_window_exceeded context_length_exceeded model_length",
        failures.refused: "content_filter refusal sensitive safety recitation prohibited_content",
        failures.unavailable: "error network_error abort insufficient_system_resource",
    }.items()
    for reason in reasons.split()
}
_ANTHROPIC = _FAULTS | dict.fromkeys(["end_turn", "stop_sequence", "tool_use"], WHOLE)
_CHAT = _ANTHROPIC | dict.fromkeys(["stop", "tool_calls", "function_call", "eos", "eos_token"], WHOLE)
_COPILOT: dict[str | None, Verdict] = {"length": failures.truncated, "content_filter": failures.refused}


def of_anthropic(stop_reason: str | None) -> Failure | None:
    return _look_up(_ANTHROPIC, stop_reason)


def of_chat(finish_reason: str | None) -> Failure | None:
    return _look_up(_CHAT, finish_reason)


def of_incomplete_response(reason: str | None) -> Failure:
    """Return the failure for an incomplete response.

    A Responses upstream gives a reason only for an answer that is not whole.
    """
    return _FAULTS.get(reason or "", failures.incomplete)()


def of_copilot(finish_reason: str | None) -> Failure | None:
    """Return the failure that a Copilot finish reason means, if any.

    The CLI passes on each vendor's own reasons, and its other events show whether the turn is whole.
    """
    verdict = _COPILOT.get(finish_reason)
    return verdict() if verdict else None


def _look_up(table: Mapping[str, Verdict | None], reason: str | None) -> Failure | None:
    """Return the failure that a table gives for a stop reason, if any.

    An answer without a reason was cut, and one with an unknown reason is not trusted to be whole.
    """
    verdict = failures.disconnected if reason is None else table.get(reason.lower(), failures.incomplete)
    return verdict() if verdict else None
