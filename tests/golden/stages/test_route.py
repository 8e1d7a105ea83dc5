"""Which provider and model a name leads to."""

from tests.golden import http_trips
from tests.golden.cases import each_case


@each_case("stages/route")
def test_request(case, snapshot):
    case.expect(snapshot, http_trips.outputs_of(case))
