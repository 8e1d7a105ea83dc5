"""The Anthropic route, from a request to the upstream and back."""

from tests.golden import http_trips
from tests.golden.cases import each_case


@each_case("upstreams/anthropic", where=lambda case: not case.owns("listing.json"))
def test_request(case, snapshot):
    case.expect(snapshot, http_trips.outputs_of(case))
