"""What each HTTP upstream is sent for a Messages caller, and what a forwarded request's answer keeps."""

import json
import zlib

from tests.golden import http_trips
from tests.golden.caller import with_seals_opened
from tests.golden.cases import FIXTURES, Case, each_case, one_line
from tests.golden.inputs import index_of
from tests.harness.trip import MessagesTrip, events_in
from translate.core import jsontext
from translate.records.accounting import shape_of
from translate.stages.validate.documents import DOCUMENT_NOTE


@each_case("upstreams/for-messages")
def test_request(case, snapshot):
    request = case.json("request.json") | (case.json("changes.json") if case.owns("changes.json") else {})
    index, headers, answer = index_of(case), request.pop("headers", {}), http_trips.answer_of(case)

    def travel(request, answer=None, **options):
        return http_trips.travel(index, headers, jsontext.encode(request), answer, kind=MessagesTrip, **options)

    trip, exchange = travel(request, answer)
    if not trip.translation.ended:
        case.expect(snapshot, {"upstream.json": http_trips.sent(exchange)})
        return
    # A failure that arrives with the first bytes is still an HTTP error, so only a success must be the same.
    bytewise = travel(request, answer, chunk_size=1)[0]
    assert bytewise.record == trip.record and (trip.translation.failure or bytewise.output == trip.output)
    whole = travel(request | {"stream": False}, answer)[0].response()
    outputs = {"caller.txt": _transcript(trip, whole)}
    if case.owns("next.json"):
        changes = case.json("next.json")
        messages = [*request["messages"], {"role": "assistant", "content": whole["content"]}, *changes["messages"]]
        _, later = travel(request | changes | {"messages": messages})
        outputs["next-messages.json"] = json.loads(later.body)["messages"]
    case.expect(snapshot, outputs)


def _transcript(trip, whole):
    """A relayed stream has blocks and events that no grammar knows."""
    events = events_in(trip.output.data, check=list) if trip.is_stream else []
    lines = [f"{event.pop('type')} {one_line(event)}".removesuffix(" {}") for event in events]
    record = trip.record
    counts = f"{record.input_tokens} in, {record.output_tokens} out, {record.searches} searches, tier {record.tier}"
    ending = [f"Not streamed: {one_line(whole)}", f"Recorded: {record.error_code or record.outcome}, {counts}"]
    return with_seals_opened("\n".join([f"HTTP {trip.output.head[0]}", *lines, "", *ending]))


def test_a_cli_gets_a_note_for_a_pdf_and_a_marker_for_a_failed_call():
    case = Case(FIXTURES / "upstreams/for-messages/files-and-errors/claude")
    request = case.json("request.json") | case.json("changes.json") | {"model": "copilot/gpt"}

    session = MessagesTrip(index_of(case), jsontext.encode(request), {"x-session-id": "chat"}).render_session()

    pdf, failed, _ = session.blocks(range(len(session.items)))[-3:]
    assert DOCUMENT_NOTE in pdf.text and "[The tool call failed.]\n\nNo such file." in failed.text


def test_the_ledger_hashes_calls_and_results_as_released_ledgers_did():
    case = Case(FIXTURES / "upstreams/for-messages/files-and-errors/chat-without-files")
    request = case.json("request.json") | case.json("changes.json")
    request["messages"][-1]["content"][0]["content"] = "Text."

    shape = shape_of(MessagesTrip(index_of(case), jsontext.encode(request), {"x-session-id": "chat"}).translation.turn)

    assert shape.items[1] == zlib.crc32(b'["call_1","Read","{}",null,false]')
    assert shape.items[4] == zlib.crc32(b'["call_1",["Text."]]')
