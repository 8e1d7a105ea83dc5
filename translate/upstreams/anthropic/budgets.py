"""How much a model may write and think, within what it accepts."""

from translate.core.conversation import Options
from translate.core.jsontext import Json
from translate.core.turn import Target
from translate.profiles.messages_hosts import can_stop_thinking

UNKNOWN_OUTPUT_LIMIT = 32_000

_THINKING_BUDGETS = {"low": 4_000, "medium": 10_000, "high": 24_000}
_MIN_THINKING_BUDGET = 1024


def effort_to_send(options: Options) -> str | None:
    """Return the effort. The API has no level "none", and takes that wish as a type of thinking."""
    return None if options.effort == "none" else options.effort


def max_tokens_for(options: Options, target: Target) -> int:
    """Return the output limit. Thinking spends from it, so the default is all that the model allows."""
    limit = target.info.max_output_tokens
    wanted = options.max_output_tokens or limit or UNKNOWN_OUTPUT_LIMIT
    return min(wanted, limit or wanted)


def thinking_for(target: Target, effort: str | None, max_tokens: int) -> Json | None:
    if effort == "none" and target.info.thinking != "none" and can_stop_thinking(target.model):
        return {"type": "disabled"}
    budget = min(_THINKING_BUDGETS.get(effort or "", _THINKING_BUDGETS["medium"]), max_tokens // 2)
    match target.info.thinking:
        case "adaptive" | None:
            return {"type": "adaptive", "display": "summarized"}
        case "budget" if budget >= _MIN_THINKING_BUDGET:
            return {"type": "enabled", "budget_tokens": budget}
        case _:
            return None
