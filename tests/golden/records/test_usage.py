"""What `gateway usage` makes of the ledger."""

import functools
from datetime import timedelta, timezone

from tests.golden.cases import golden
from tests.golden.inputs import records_of
from translate.records import usage

ZONE = timezone(timedelta(hours=-8))


@golden("records/usage")
def test_usage(case):
    report = functools.partial(usage.report, records_of(case), zone=ZONE)
    by_day = report("day")
    outputs = {"by-day.json": by_day, "rows.json": {by: report(by).rows for by in ("model", "thread")}}
    return outputs | ({"advice.txt": usage.miss_advice(by_day.cache_misses)} if by_day.cache_misses else {})
