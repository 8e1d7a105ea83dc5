"""A web search's row in the ledger. It holds neither the query nor a result."""

from msgspec.structs import asdict, replace

from translate.core.config import SearchService
from translate.core.failures import Failure
from translate.core.search import Findings
from translate.core.turn import Target
from translate.records.accounting import Record

KIND = "search"


def search_record(
    searcher: SearchService | Target,
    thread_id: str | None,
    times: tuple[float, float],
    spent: Findings,
    outcome: Findings | Failure | None,
) -> Record:
    """Return the row of a search that started and ended at these times. Without an outcome it was cancelled."""
    started_at, ended_at = times
    record = Record(
        started_at=started_at,
        duration_ms=round((ended_at - started_at) * 1000),
        provider=searcher.provider_id if isinstance(searcher, Target) else KIND,
        route=searcher.provider.route if isinstance(searcher, Target) else None,
        model=searcher.model if isinstance(searcher, Target) else searcher.type,
        thread_id=thread_id,
        kind=KIND,
        **asdict(spent.usage),
    )
    if isinstance(outcome, Failure):
        return replace(record, outcome="failed", error_code=outcome.code.value, upstream_code=outcome.upstream_code)
    return record if outcome is None else replace(record, outcome="completed")
