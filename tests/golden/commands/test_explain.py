"""What `gateway explain` shows."""

from tests.golden.cases import each_case
from tests.golden.inputs import index_of, request_of
from translate.commands.explain import explain


@each_case("commands/explain")
def test_explain(case, snapshot):
    headers, body = request_of(case)
    stages = explain(body, headers, lambda model: index_of(case), lambda provider: "")
    case.expect(snapshot, {"stages.json": dict(stages)})
