"""The plan's five-hour and weekly limit periods, as the CLI reports them."""

from translate.core.limits import FIVE_HOURS, WEEK, Limit
from translate.upstreams.claude.lines import LimitInfo, LimitPeriod

_MINUTES = {"five_hour": FIVE_HOURS, "seven_day": WEEK}
_NAMES: dict[str | None, str] = {
    "five_hour": "five-hour",
    "seven_day": "weekly",
    "seven_day_opus": "weekly Opus",
    "seven_day_sonnet": "weekly Sonnet",
}
_LATEST_RESET = 1e11


def limits_in(info: LimitInfo) -> list[Limit]:
    used = 1 if info.utilization is None and info.status == "rejected" else info.utilization
    periods = {info.rate_limit_type or "": LimitPeriod(used, info.resets_at), **(info.unified_windows or {})}
    if is_rejection(info):  # Any share that comes with a refusal may be from before it.
        spent = info.rate_limit_type or ""
        periods[spent] = LimitPeriod(1, info.resets_at or (periods[spent] or info).resets_at)
    return [
        Limit(minutes, round(period.utilization * 100, 1), reset_of(period))
        for name, minutes in _MINUTES.items()
        if (period := periods.get(name)) and period.utilization is not None
    ]


def is_rejection(info: LimitInfo) -> bool:
    """Return whether a limit of the plan refused the request.

    The CLI also reports `rejected` after a plain throttle, and after a turn that extra usage has paid for.
    """
    return info.status == "rejected" and not info.is_using_overage and bool(info.rate_limit_type or info.resets_at)


def period_name(kind: str | None) -> str | None:
    return _NAMES.get(kind)


def reset_of(period: LimitPeriod) -> int | None:
    return int(period.resets_at) if period.resets_at and 0 < period.resets_at < _LATEST_RESET else None
