"""Why the ledger says that a request missed the prompt cache."""

from tests.golden.cases import each_case
from tests.golden.turns import turn_of
from translate.records import accounting


@each_case("records/cache-misses")
def test_cache_miss(case, snapshot):
    first = case.json("first.json")
    second = {part: first[part] | case.json("second.json").get(part, {}) for part in first}
    earlier, record = (accounting.Record(**request["record"]) for request in (first, second))
    previous = accounting.remembered(None, shape_of(case, first), earlier)

    shape = shape_of(case, second)

    cause, tokens = accounting.explain_miss(previous, shape, record) if shape else ("no part of the thread", 0)
    case.expect(snapshot, {"miss.json": {"cause": cause, "tokens": tokens}})


def shape_of(case, given):
    return accounting.shape_of(turn_of(case, given["body"] | {"headers": given["headers"]}))
