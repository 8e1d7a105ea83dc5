"""Checks what the ledger shows: the day's spend and recent failures."""

from collections.abc import Iterator, Sequence

from translate.commands.doctor.finding import Finding
from translate.core.failures import Code
from translate.records import amounts
from translate.records.accounting import Record
from translate.records.daily_cap import PRICE_ADVICE, CapStatus, unpriced_warning
from translate.records.fixes import FAILURE_FIXES, GENERAL_FIX
from translate.records.usage import failure_counts


def daily_cap(cap: CapStatus | None) -> Iterator[Finding]:
    if cap is None:
        return
    if cap.is_reached:
        text = f"{cap.summary()}, so billed requests are refused."
        yield Finding("warning", "daily cap", text, FAILURE_FIXES[Code.DAILY_CAP_REACHED])
    else:
        yield Finding("ok", "daily cap", cap.summary())
    for model in cap.unpriced_models:
        yield Finding("warning", "daily cap", unpriced_warning(model), PRICE_ADVICE)


def recent_failures(records: Sequence[Record]) -> Iterator[Finding]:
    """Report the failures among `records`, which are those of the last day."""
    counts = failure_counts(records)
    if not counts:
        yield Finding("ok", "failures", f"none in {amounts.counted(len(records), 'request')} of the last 24 hours")
    for code, count in counts.items():
        sources = sorted({record.provider for record in records if record.error_code == code and record.provider})
        text = f"{count:,} {code} in the last 24 hours{' from ' * bool(sources)}{', '.join(sources)}."
        yield Finding("warning", "failures", text, FAILURE_FIXES.get(code, GENERAL_FIX))
