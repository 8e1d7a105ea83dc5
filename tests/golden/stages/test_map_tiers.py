"""Which service tier is sent for each one requested."""

from tests.golden import http_trips
from tests.golden.cases import each_case
from tests.golden.inputs import index_of
from translate.core.failures import Code, Failure
from translate.stages.map_tiers import map_tier

TIERS = (None, "auto", "default", "flex", "priority", "fast", "scale")


@each_case("stages/map_tiers", where=lambda case: case.owns("request.json"))
def test_request(case, snapshot):
    case.expect(snapshot, http_trips.outputs_of(case))


@each_case("stages/map_tiers", where=lambda case: not case.owns("request.json"))
def test_tiers(case, snapshot):
    rows = [["requested:", *(tier or "-" for tier in TIERS)]]
    rows += [[name, *(sent(tier, target) for tier in TIERS)] for name, target in index_of(case).listed.items()]
    lines = [f"{name:18}{''.join(f'{cell:10}' for cell in cells)}".rstrip() for name, *cells in rows]
    case.expect(snapshot, {"tiers.txt": "\n".join(lines)})


def sent(tier, target):
    try:
        return map_tier(tier, target) or "-"
    except Failure as failure:
        assert failure.code is Code.INVALID_REQUEST
        return "refused"
