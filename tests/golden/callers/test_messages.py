"""How a Messages request is read and answered, which is the same on every route."""

import json

from msgspec import to_builtins

from tests.golden import http_trips
from tests.golden.caller import with_seals_opened
from tests.golden.cases import FIXTURES, Case, each_case, golden, one_line
from tests.golden.differences import changed_keys
from tests.golden.inputs import index_of, request_of
from tests.harness.trip import MessagesTrip
from translate.callers.messages.token_count import count_tokens
from translate.core import failures, jsontext
from translate.core.turn import Thread
from translate.stages.route.consent import ThreadProviders

_ROOT = Case(FIXTURES / "callers/messages")


@each_case("callers/messages", where=lambda case: not {"counts", "threads"} & set(case.name.split("/")))
def test_request(case, snapshot):
    index, (headers, body), answer = index_of(case), request_of(case), http_trips.answer_of(case)

    def travel(body, answer=None, **options):
        return http_trips.travel(index, headers, body, answer, kind=MessagesTrip, **options)

    trip, exchange = travel(body, answer)
    outputs = {}
    if exchange and answer is None:
        outputs["upstream.json"] = _sent(trip, exchange)
    if trip.translation.ended:
        outputs["caller.txt"] = _transcript(trip)
        assert travel(body, answer, chunk_size=1)[0].output == trip.output
    if answer and trip.is_stream and not trip.translation.failure:
        whole = travel(jsontext.encode(json.loads(body) | {"stream": False}), answer)[0]
        assert whole.response() == trip.response()
    if case.owns("next.json"):
        request = json.loads(body)
        request["messages"] += [{"role": "assistant", "content": trip.response()["content"]}, *case.json("next.json")]
        outputs["next-upstream.json"] = _sent(*travel(jsontext.encode(request)))
    case.expect(snapshot, outputs)


@golden("callers/messages/threads")
def test_threads(case):
    """Each request of one chat in turn, with its thread and its provider."""
    index, threads, lines = index_of(case), ThreadProviders(), []
    for step in case.json("requests.json"):
        body = jsontext.encode(case.json("request.json") | step.get("body", {}))
        trip = MessagesTrip(index, body, step["headers"], threads=threads)
        thread = changed_keys(to_builtins(trip.translation.envelope.thread), to_builtins(Thread()), depth=1)
        failure, record = trip.translation.failure, trip.record
        outcome = failure.message if failure else f"Goes to {record.provider}, and counts under {record.chat_id}."
        lines += [step["what"], f"  {one_line(thread)}", f"  {outcome}"]
    return {"threads.txt": "\n".join(lines)}


@golden("callers/messages/counts")
def test_count(case):
    return {"count.json": json.loads(count_tokens(case.bytes("request.json")))}


def test_a_heartbeat_is_a_ping():
    trip = MessagesTrip(index_of(_ROOT), _ROOT.bytes("request.json"))

    trip.step(trip.translation.heartbeat)
    trip.step(trip.translation.fail, failures.silent(1))

    assert [event["type"] for event in trip.events()] == ["message_start", "ping", "error"]


def _sent(trip, exchange):
    return changed_keys(http_trips.sent(exchange), http_trips.baseline(trip.record.route), depth=2)["body"]


def _transcript(trip):
    status, headers = trip.output.head
    if trip.is_stream:
        lines = [f"{event.pop('type')} {one_line(event)}".removesuffix(" {}") for event in trip.events()]
    else:
        advice = [f"{name}: {value}" for name, value in headers.items() if "retry" in name]
        lines = [f"HTTP {status}", *advice, one_line(trip.response())]
    record = trip.record
    recorded = f"Recorded: {record.error_code or record.outcome}, {record.input_tokens} in, {record.output_tokens} out"
    return with_seals_opened("\n".join([*lines, "", recorded]))
