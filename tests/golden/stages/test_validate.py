"""Which efforts, images and tool choices a model is sent, and which are refused."""

from tests.golden import http_trips
from tests.golden.cases import each_case


@each_case("stages/validate")
def test_request(case, snapshot):
    case.expect(snapshot, http_trips.outputs_of(case))
