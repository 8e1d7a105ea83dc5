"""Where a prompt gets its cache breakpoints."""

from tests.golden import http_trips
from tests.golden.cases import each_case


@each_case("stages/place_breakpoints")
def test_request(case, snapshot):
    case.expect(snapshot, http_trips.outputs_of(case))
