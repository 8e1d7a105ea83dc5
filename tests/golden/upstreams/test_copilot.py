"""The Copilot route, from a request to the CLI and back. fixtures/README.md describes the files."""

import json

import pytest

from tests.golden import caller
from tests.golden.cases import each_case, full_case
from tests.golden.differences import changed_keys
from tests.golden.http_trips import next_request
from tests.golden.inputs import index_of, request_of
from tests.harness.trip import Trip, in_chunks, messages_in
from tests.standins.copilot.tampered_cli import frame
from translate.core import jsontext
from translate.core.config import CopilotSubscription
from translate.core.conversation import Result
from translate.core.failures import Failure
from translate.stages import render_blocks
from translate.upstreams.copilot import handshake, launch, prompt, rpc
from translate.upstreams.copilot.reader import CopilotReader, is_unasked_work
from translate.upstreams.sessions.continuation import Step, history_after, next_step, seed

AT_ONCE = 1 << 20


@each_case("upstreams/copilot/requests")
def test_new_session(case, snapshot):
    trip = CopilotTrip(case, *request_of(case))
    if trip.request:
        full = full_case("upstreams/copilot/requests")
        session, baseline = opening(trip.request), opening(CopilotTrip(full, *request_of(full)).request)
        outputs = {"cli.json": session if case.is_full else changed_keys(session, baseline, depth=2)}
    else:
        outputs = {"caller.txt": trip.transcript()}
    case.expect(snapshot, outputs)


@each_case(
    "upstreams/copilot/answers",
    "upstreams/copilot/errors",
    "upstreams/copilot/breaches",
    "upstreams/copilot/afterwards",
)
def test_answer(case, snapshot):
    received = answered(case).transcript()
    assert answered(case, chunk_size=1).transcript() == received
    case.expect(snapshot, {"caller.txt": received})


@each_case("upstreams/copilot/live")
def test_next_request(case, snapshot):
    first, (headers, body) = answered(case), request_of(case)
    assert first.record.outcome == "completed"
    history = history_after(first.request, seed(first.request), first.translation.delivered, interrupted=False)

    request = CopilotTrip(case, headers, next_request(body, first, case.json("next.json"))).request
    step = next_step(history, request)

    if isinstance(step, Step):
        outcome = shown(prompt.delivery(request, step, "SESSION", first.reader.pending))
    else:
        outcome = {"starts over": step}
    case.expect(snapshot, {"next-cli.json": outcome})


def test_the_cli_inherits_its_login_and_no_token_or_other_provider():
    other_payers = ("COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN", "COPILOT_API_URL", "COPILOT_PROVIDER_BASE_URL")
    needed = {"HOME": "/home/user", "PATH": "/bin", "COPILOT_HOME": "/home/user/work"}
    environ = needed | dict.fromkeys(other_payers, "inherited")

    assert launch.environment(environ, CopilotSubscription()) == needed
    assert launch.environment(environ, CopilotSubscription(env={"GH_TOKEN": "own"})) == needed | {"GH_TOKEN": "own"}


def test_a_frame_is_measured_in_bytes():
    body = '{"jsonrpc":"2.0","id":7,"method":"say","params":{"text":"grüß"}}'.encode()

    assert rpc.encode(7, rpc.Request("say", {"text": "grüß"})) == b"Content-Length: 66\r\n\r\n" + body


@pytest.mark.parametrize("output", [b"Usage: copilot\r\n\r\n", b"x" * 2000, b"Content-Length: 2\r\n\r\n[]"], ids=len)
def test_output_that_is_no_frame_is_unreadable(output):
    with pytest.raises(Failure, match="could not be read"):
        list(frames_in(output))


@pytest.mark.parametrize(
    ("reply", "is_confirmed"),
    [
        ({"result": {"success": True}}, True),
        ({"result": {"messageIds": ["m1"]}}, True),
        ({"result": {"success": False}}, False),
        ({"result": {"deferred": True}}, False),
        ({"error": {"code": -32603, "message": "No."}}, False),
    ],
    ids=str,
)
def test_which_replies_confirm_a_delivery(reply, is_confirmed):
    assert list(map(rpc.confirms, frames_in(frame({"id": 1, **reply})))) == [is_confirmed]


@pytest.mark.parametrize(("size", "fits"), [(12 * 2**20 - 100, True), (12 * 2**20, False)])
def test_a_result_goes_to_its_waiting_call_up_to_12_mib(size, fits):
    assert prompt.fits_tool_channel(Result("call_1", ("x" * size,))) is fits


def as_message(line):
    return {"method": "session.event", "params": {"sessionId": "SESSION", "event": line}} if "type" in line else line


def opening(request):
    """The gateway's own guidance is the same in every case, so a marker stands for it."""
    session = launch.describe(request)
    system = session["session.create"]["systemMessage"]
    system["content"] = system["content"].replace(render_blocks.guidance(request.provider.sessions.replay_format), "…")
    return session | {"files": list(prompt.delivery(request, seed(request), "SESSION", {}).files)}


def shown(delivery):
    stages = [[{sent.method: sent.params} for sent in stage] for stage in delivery.stages]
    return {"files": list(delivery.files), "stages": stages}


class CopilotTrip(Trip):
    def __init__(self, case, headers, body):
        super().__init__(index_of(case), jsontext.encode(json.loads(body) | {"stream": True}), headers)
        self.is_full = case.is_full
        self.request, self.reader, self.notes = self.render_session(), None, ""

    def transcript(self):
        return caller.transcript(self, is_full=self.is_full) + self.notes


def answered(case, chunk_size=AT_ONCE):
    """The line of a failure is noted, because the CLI is stopped there."""
    trip = CopilotTrip(case, *request_of(case))
    trip.reader = reader = CopilotReader(trip.request)
    receive = trip.translation.listen(reader)
    output = b"".join(frame(as_message(json.loads(line))) for line in case.text("cli.jsonl").splitlines())
    for number, message in enumerate(frames_in(output, chunk_size), 1):
        if trip.translation.failure:
            reader.read_usage_only(message)
        elif trip.translation.ended:
            trip.notes += f"\nLine {number} {'ends' if is_unasked_work(message) else 'keeps'} the idle session."
        else:
            trip.step(receive, message)
            if trip.translation.failure:
                trip.notes += f"\nThe CLI is stopped at line {number}."
            elif message.asks_the_host:
                trip.notes += f"\nThe CLI is told: {rpc.decline(message).decode().splitlines()[-1]}"
    for limit in handshake.limits_in(reader.quotas):
        trip.notes += f"\n{limit}"
    return trip


def frames_in(output, chunk_size=AT_ONCE):
    return messages_in(rpc.Frames(), in_chunks(output, chunk_size))
