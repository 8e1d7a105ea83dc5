"""How much of a plan is used, and the headers through which Codex's /status learns it."""

import math
import re
from collections.abc import Collection, Mapping, Sequence

from msgspec import Struct

FIVE_HOURS, WEEK, MONTH = 300, 10_080, 43_200

_SLOTS = ("primary", "secondary")
_MAIN_FAMILY = "codex"


class Limit(Struct, frozen=True):
    """How much of a plan's allowance is used in one limit period."""

    window_minutes: int  # The length of the limit period. The name is a stored key.
    used_percent: float
    resets_at: int | None = None  # In Unix seconds.

    @property
    def name(self) -> str:
        names = {FIVE_HOURS: "five-hour", WEEK: "weekly", MONTH: "monthly"}
        return names.get(self.window_minutes, f"{self.window_minutes}-minute")

    @property
    def share_left(self) -> float:
        return min(max(1 - self.used_percent / 100, 0), 1)


class PlanReport(Struct, frozen=True):
    """The limits of one provider's plan, as a caller is told of them."""

    provider_id: str
    limits: Sequence[Limit]
    is_main: bool  # Codex warns of a nearly spent limit for one plan only.


def report_of(
    provider_id: str, current: Sequence[Limit], with_limits: Collection[str], configured: Collection[str]
) -> PlanReport:
    """Return a plan's report. The main plan is the first that ever had limits, so it stays the same during a chat."""
    main = next((name for name in with_limits if name in configured), provider_id)
    return PlanReport(provider_id, current, is_main=provider_id == main)


def updated(known: Sequence[Limit], reported: Sequence[Limit], now: float) -> list[Limit]:
    """Merge newly reported limits into the known ones, and drop those whose period has since reset.

    A report may cover only one limit period.
    """
    by_period = {limit.window_minutes: limit for limit in (*known, *reported)}
    return [limit for _, limit in sorted(by_period.items()) if limit.resets_at is None or limit.resets_at > now]


def report_headers(report: PlanReport) -> dict[str, str]:
    """Return a plan's limits under its name.

    Codex keeps showing a family of headers after a switch of provider, and merges each report into the last one of
    that family. So two plans must never share a family.
    """
    if not report.limits:
        return {}
    family = _MAIN_FAMILY if report.is_main else "plan-" + re.sub("[^a-z0-9]", "-", report.provider_id.lower())
    return as_headers(report.limits, family) | {f"x-{family}-limit-name": report.provider_id}


def without_limits(headers: Mapping[str, str]) -> dict[str, str]:
    prefixes = tuple(f"x-codex-{slot}-" for slot in _SLOTS)
    return {name: value for name, value in headers.items() if not name.startswith(prefixes)}


def as_headers(limits: Sequence[Limit], family: str = _MAIN_FAMILY) -> dict[str, str]:
    headers = {}
    for slot, limit in zip(_SLOTS, limits, strict=False):
        headers[f"x-{family}-{slot}-used-percent"] = f"{min(max(limit.used_percent, 0), 100):g}"
        headers[f"x-{family}-{slot}-window-minutes"] = str(limit.window_minutes)
        if limit.resets_at is not None:
            headers[f"x-{family}-{slot}-reset-at"] = str(limit.resets_at)
    return headers


def from_headers(headers: Mapping[str, str]) -> list[Limit]:
    limits = []
    for slot in _SLOTS:
        minutes, used, reset = (
            _number(headers.get(f"x-codex-{slot}-{name}")) for name in ("window-minutes", "used-percent", "reset-at")
        )
        if minutes and used is not None:
            limits.append(Limit(int(minutes), used, int(reset) if reset else None))
    return limits


def _number(text: str | None) -> float | None:
    try:
        number = float(text or "")
    except ValueError:
        return None
    return number if math.isfinite(number) and 0 <= number < 1e11 else None
