"""How a Responses request is read and answered, which is the same on every route."""

from tests.golden import http_trips
from tests.golden.cases import each_case


@each_case("callers/responses", where=lambda case: "catalog" not in case.name.split("/"))
def test_request(case, snapshot):
    case.expect(snapshot, http_trips.outputs_of(case))
