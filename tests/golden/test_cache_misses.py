"""Why the ledger says that a request missed the prompt cache."""

from tests.golden.cases import each_case
from tests.golden.inputs import directory_of
from translate import pipeline
from translate.callers.responses.decode import decode_request
from translate.core import jsontext
from translate.records import accounting


@each_case("cache-misses")
def test_cache_miss(case, snapshot):
    first = case.json("first.json")
    second = {part: first[part] | case.json("second.json").get(part, {}) for part in first}
    earlier, record = (accounting.Record(**request["record"]) for request in (first, second))
    previous = accounting.Previous(shape_of(case, first), earlier.started_at, earlier.input_tokens)

    shape = shape_of(case, second)

    cause, tokens = accounting.explain_miss(previous, shape, record) if shape else ("no part of the thread", 0)
    case.expect(snapshot, {"miss.json": {"cause": cause, "tokens": tokens}})


def shape_of(case, given):
    body = jsontext.encode(given["body"])
    request = decode_request(body)
    thread = pipeline.thread_of(request, given["headers"])
    return accounting.shape_of(pipeline.prepare(request, directory_of(case).resolve(request.model), thread, body))
