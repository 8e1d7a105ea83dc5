"""What an upstream's errors and stop reasons become for the caller."""

from tests.golden import http_trips
from tests.golden.cases import each_case


@each_case("stages/classify")
def test_request(case, snapshot):
    case.expect(snapshot, http_trips.outputs_of(case))
