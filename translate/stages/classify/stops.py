"""What each upstream's stop reason means. A function returns None if the answer is whole, and otherwise its failure."""

from collections.abc import Mapping

from translate.core import failures
from translate.core.failures import Failure, Verdict

WHOLE = None

_ANTHROPIC: dict[str, Verdict | None] = {
    "end_turn": WHOLE,
    "stop_sequence": WHOLE,
    "tool_use": WHOLE,
    "max_tokens": failures.truncated,
    "model_context_window_exceeded": failures.overflow,
    "refusal": failures.refused,
}
_CHAT: dict[str, Verdict | None] = {
    "stop": WHOLE,
    "tool_calls": WHOLE,
    "function_call": WHOLE,
    "eos": WHOLE,
    "end_turn": WHOLE,
    "length": failures.truncated,
    "content_filter": failures.refused,
    "error": failures.unavailable,
    "insufficient_system_resource": failures.unavailable,
}
_RESPONSES: dict[str | None, Verdict] = {"max_output_tokens": failures.truncated, "content_filter": failures.refused}
_COPILOT: dict[str | None, Verdict] = {"length": failures.truncated, "content_filter": failures.refused}


def of_anthropic(stop_reason: str | None) -> Failure | None:
    return _look_up(_ANTHROPIC, stop_reason)


def of_chat(finish_reason: str | None) -> Failure | None:
    return _look_up(_CHAT, finish_reason)


def of_incomplete_response(reason: str | None) -> Failure:
    """Return the failure for an incomplete response.

    A Responses upstream gives a reason only for an answer that is not whole.
    """
    return _RESPONSES.get(reason, failures.incomplete)()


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
    verdict = failures.disconnected if reason is None else table.get(reason, failures.incomplete)
    return verdict() if verdict else None
