"""How much of a plan is used, and the headers through which Codex's /status learns it."""

import math
from collections.abc import Mapping, Sequence

from msgspec import Struct

FIVE_HOURS, WEEK, MONTH = 300, 10_080, 43_200

_SLOTS = ("primary", "secondary")


class Limit(Struct, frozen=True):
    """How much of a plan's allowance is used in one limit period."""

    window_minutes: int  # The length of the limit period. The name is a stored key.
    used_percent: float
    resets_at: int | None = None  # In Unix seconds.

    @property
    def name(self) -> str:
        names = {FIVE_HOURS: "five-hour", WEEK: "weekly", MONTH: "monthly"}
        return names.get(self.window_minutes, f"{self.window_minutes}-minute")


def updated(known: Sequence[Limit], reported: Sequence[Limit], now: float) -> list[Limit]:
    """Merge newly reported limits into the known ones, and drop those whose period has since reset.

    A report may cover only one limit period.
    """
    by_period = {limit.window_minutes: limit for limit in (*known, *reported)}
    return [limit for _, limit in sorted(by_period.items()) if limit.resets_at is None or limit.resets_at > now]


def as_headers(limits: Sequence[Limit]) -> dict[str, str]:
    headers = {}
    for slot, limit in zip(_SLOTS, limits, strict=False):
        headers[f"x-codex-{slot}-used-percent"] = f"{min(max(limit.used_percent, 0), 100):g}"
        headers[f"x-codex-{slot}-window-minutes"] = str(limit.window_minutes)
        if limit.resets_at is not None:
            headers[f"x-codex-{slot}-reset-at"] = str(limit.resets_at)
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
