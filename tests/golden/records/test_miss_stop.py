"""Which requests `stopOnCacheMisses` refuses."""

from tests.golden.cases import FIXTURES, Case, golden
from tests.golden.inputs import index_of
from translate.core.turn import Thread
from translate.records.accounting import Record
from translate.records.miss_stop import MAX_THREADS, MissStop


@golden("records/miss-stop")
def test_miss_stop(case):
    """Each request comes `pause` seconds after the last, and gets its token counts unless it is refused."""
    index, stop, now, lines = index_of(case), MissStop(), 0, []
    for request in case.json("requests.json"):
        now += request.pop("pause", 10)
        target = index.find(request.pop("model", "api/claude"))
        thread = Thread(**{"id": "chat"} | request.pop("thread", {}))
        if refusal := stop.refusal(target, thread):
            request = {"outcome": "failed"}
        record = record_of(target, now, kind=thread.kind, **request)
        for _ in range(2):
            stop.note(record, thread)
        counts = f"{record.outcome} {record.kind}, {record.cached_tokens:,} of {record.input_tokens:,} cached"
        lines.append(f"{now:4}s {target.slug}: {refusal.message if refusal else counts}")
    return {"requests.txt": "\n".join(lines)}


def test_only_the_threads_that_were_used_last_are_remembered():
    target, stop = index_of(Case(FIXTURES / "records/miss-stop")).find("api/claude"), MissStop()
    stop.learn_caching([target.slug])
    threads = [Thread(str(number)) for number in range(MAX_THREADS + 1)]
    for thread in threads:
        for now in range(3):
            stop.note(record_of(target, now, input_tokens=100_000), thread)

    assert [thread for thread in threads if not stop.refusal(target, thread)] == threads[:1]


def record_of(target, now, outcome="completed", **fields):
    return Record(started_at=now, provider=target.provider_id, model=target.model, outcome=outcome, **fields)
