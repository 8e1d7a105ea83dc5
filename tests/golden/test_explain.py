"""What `gateway explain` shows."""

from tests.golden.cases import each_case
from tests.golden.inputs import directory_of, request_of
from translate.callers.responses.decode import decode_request
from translate.commands.explain import explain


@each_case("explain")
def test_explain(case, snapshot):
    headers, body = request_of(case)
    case.expect(snapshot, {"stages.json": dict(explain(decode_request(body), body, headers, directory_of(case), ""))})
