"""What a requested service tier becomes on each route."""

from translate.core import failures
from translate.core.config import ClaudeSubscription, CodexSubscription, CopilotSubscription, ResponsesApi
from translate.core.failures import quoted
from translate.core.turn import Target

PRIORITY = "priority"


def map_tier(requested: str | None, target: Target) -> str | None:
    """Return the tier to ask of the upstream, or None for its standard one."""
    tier = PRIORITY if requested == "fast" else requested
    offered = target.info.service_tiers
    match target.provider, tier:
        case ResponsesApi() | CodexSubscription(), None | "auto" | "default" | "flex":
            return tier
        case ResponsesApi() | CodexSubscription(), _ if offered is None or tier in offered:
            return tier
        case ClaudeSubscription() | CopilotSubscription(), None | "auto" | "default" | "flex":
            return None
        case ClaudeSubscription(), "priority" if offered and PRIORITY in offered:
            return PRIORITY
        case ResponsesApi() | CodexSubscription() | ClaudeSubscription() | CopilotSubscription(), _:
            raise failures.invalid(
                f"{quoted(target.slug)} does not offer the service tier {quoted(requested)}. "
                "Turn off /fast, or remove service_tier from Codex's settings."
            )
        case _:
            return None
