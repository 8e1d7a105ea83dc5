"""Numbers as a person reads them."""


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def tokens(count: int) -> str:
    for unit, size in (("B", 10**9), ("M", 10**6), ("k", 10**3)):
        if count >= max(size * 0.99995, 1000):
            return f"{count / size:.1f}{unit}"
    return str(count)


def dollars(value: float) -> str:
    return "<$0.01" if 0 < value < 0.005 else f"${value:,.2f}"


def priced(amount: str, value: float | None) -> str:
    """Return a price in words that say which of the three amounts it belongs to."""
    if value is None:
        return "unpriced"
    if amount == "credits":
        return f"{value:,.2f} credits"
    return dollars(value) if amount == "billed" else f"{dollars(value)} at list price"


def duration(seconds: float) -> str:
    minutes, seconds = divmod(max(int(seconds), 0), 60)
    hours, minutes = divmod(minutes, 60)
    days, hours = divmod(hours, 24)
    if days:
        return f"{days}d {hours}h"
    if hours:
        return f"{hours}h {minutes}m"
    return f"{minutes}m" if minutes else f"{seconds}s"
