"""What `gateway explain` shows."""

from tests.golden.cases import each_case
from tests.golden.inputs import directory_of, request_of
from translate.explain import explain
from translate.responses.decode import decode_request


@each_case("explain")
def test_explain(case, snapshot):
    headers, body = request_of(case)
    case.expect(snapshot, {"stages.json": dict(explain(decode_request(body), body, headers, directory_of(case), ""))})
