"""The third stage: what a requested service tier becomes on each route."""

from translate.core import failures
from translate.core.models import PRIORITY
from translate.core.quoting import quoted
from translate.core.turn import Target
from translate.profiles.routes import spec_of


def map_tier(requested: str | None, target: Target) -> str | None:
    """Return the tier to ask of the upstream, or None for its standard one."""
    tier = PRIORITY if requested == "fast" else requested
    offered = target.info.service_tiers
    match spec_of(target.provider).tiers, tier:
        case "ignore", _:
            return None
        case "forward", None | "auto" | "default" | "flex":
            return tier
        case "forward", _ if offered is None or tier in offered:
            return tier
        case "fast" | "standard", None | "auto" | "default" | "flex":
            return None
        case "fast", "priority" if offered and PRIORITY in offered:
            return PRIORITY
        case _:
            raise failures.invalid(
                f"{quoted(target.slug)} does not offer the service tier {quoted(requested)}. "
                "Turn off /fast, or remove service_tier from Codex's settings."
            )
