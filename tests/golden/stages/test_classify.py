"""What an upstream's errors and stop reasons become for the caller."""

import json

from tests.golden import http_trips
from tests.golden.cases import each_case
from translate.core import failures
from translate.stages.classify import errors


def _is_of_kind(failure, kind):
    """Whether the function of that name in `failures` makes this failure."""
    wanted = failures.throttled(failure.retry_after) if kind == "throttled" else getattr(failures, kind)()
    return (failure.code, failure.message) == (wanted.code, wanted.message)


def _judge(row):
    """Classify `STATUS BODY`. A status of `-` is an error inside a stream, and a bare body is the error's message."""
    status, body = row.split(" ", 1)
    if body[0] not in "{[<":
        body = json.dumps({"error": {"message": body}})
    if status == "-":
        return errors.classify(errors.from_document(json.loads(body)))
    return errors.classify(errors.from_response(int(status), {}, body.encode()))


def _outcome_of_wordings(case):
    """Check that each row gives the kind that heads its section, and return the waits and words that are passed on."""
    wrong, passed_on, kind = [], [], None
    for row in case.bytes("wordings.txt").decode().splitlines():
        if row.startswith("= "):
            kind = row.removeprefix("= ")
        elif row and not row.startswith("#"):
            failure = _judge(row)
            if not _is_of_kind(failure, kind):
                wrong.append(f"Not {kind}: {row}: {failure.message}")
            if failure.retry_after:
                passed_on.append(f"wait {failure.retry_after}s: {row[-60:]}")
            if failure.provider_words:
                passed_on.append(f"words: {failure.provider_words}")
    assert not wrong, "\n".join(wrong)
    return {"passed-on.txt": "\n".join(passed_on)}


@each_case("stages/classify")
def test_request(case, snapshot):
    case.expect(snapshot, _outcome_of_wordings(case) if case.owns("wordings.txt") else http_trips.outputs_of(case))
