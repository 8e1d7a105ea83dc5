"""A web search's row in the ledger. It holds neither the query nor a result."""

from msgspec.structs import replace

from translate.core.config import SearchService
from translate.core.failures import Failure
from translate.core.search import Findings
from translate.core.turn import Target
from translate.records.accounting import Record, with_target, with_usage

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
    duration_ms = round((ended_at - started_at) * 1000)
    # The ledger knows which chat a sub-agent's thread belongs to.
    record = Record(started_at=started_at, duration_ms=duration_ms, thread_id=thread_id, chat_id=thread_id, kind=KIND)
    if isinstance(searcher, Target):
        record = with_usage(with_target(record, searcher), spent.usage, searcher)
    else:
        record = replace(record, provider=KIND, model=searcher.type, vendor=searcher.type)
    record.searches = (outcome if isinstance(outcome, Findings) else spent).billed_searches
    if isinstance(outcome, Failure):
        return replace(record, outcome="failed", error_code=outcome.code.value, upstream_code=outcome.upstream_code)
    return record if outcome is None else replace(record, outcome="completed")
