"""Runs a case on an HTTP route, from its request to the upstream and back. fixtures/README.md describes the files."""

import functools
import json

from tests.golden import caller
from tests.golden.cases import full_case
from tests.golden.differences import changed_keys
from tests.golden.inputs import access_to, index_of, request_of
from tests.harness.trip import Trip, in_chunks
from translate.core import jsontext
from translate.wire.http import HttpResponse

# Where each route has its full case.
FULL_CASES = {
    "anthropic-api": "upstreams/anthropic",
    "chat-completions": "upstreams/chat",
    "responses-api": "upstreams/openai/api",
    "codex-subscription": "upstreams/openai/plan",
}


def outputs_of(case):
    index, (headers, body), answer = index_of(case), request_of(case), answer_of(case)
    trip, exchange = travel(index, headers, body, answer)
    outputs = {"baseline.json": baseline(trip.record.route)} if case.owns("baseline.json") else {}
    if exchange and (answer is None or case.owns("request.json", "gateway.toml")):
        outputs["upstream.json"] = shown(case, trip, exchange)
    if trip.translation.ended:
        outputs["caller.txt"] = caller.transcript(trip, is_full=case.is_full)
        assert travel(index, headers, body, answer, chunk_size=1)[0].output == trip.output
    if case.owns("next.json"):
        later, exchange = travel(index, headers, next_request(body, trip, case.json("next.json")), None)
        outputs["next-upstream.json"] = shown(case, later, exchange) if exchange else caller.transcript(later)
    return outputs


def answer_of(case):
    if case.find("upstream.http"):
        head, _, body = case.bytes("upstream.http").partition(b"\n\n")
        status_line, *header_lines = head.decode().split("\n")
        return HttpResponse(int(status_line.split()[1]), dict(line.split(": ", 1) for line in header_lines), body)
    return HttpResponse(200, {}, case.bytes("upstream.sse")) if case.find("upstream.sse") else None


def travel(index, headers, body, answer, chunk_size=1 << 20, kind=Trip):
    """Return the trip, and what went upstream. With no answer, the trip stops there."""
    trip = kind(index, body, headers)
    exchange = trip.render_http(access_to)
    if answer:
        trip.answer_http(in_chunks(answer.body, chunk_size), answer.status, answer.headers)
    return trip, exchange


def shown(case, trip, exchange):
    return sent(exchange) if case.is_full else changed_keys(sent(exchange), baseline(trip.record.route), depth=2)


@functools.cache
def baseline(route):
    """Return what goes upstream for the plainest request, the `baseline.json` of the route's full case."""
    case = full_case(FULL_CASES[route])
    return sent(travel(index_of(case), {}, case.bytes("baseline.json"), None)[1])


def sent(exchange):
    return {"url": exchange.url_with_query, "headers": exchange.headers, "body": json.loads(exchange.body)}


def next_request(body, trip, changes):
    """As Codex does, send the history again, with the answer's items and the new input after it."""
    request = json.loads(body)
    history = request["input"]
    if isinstance(history, str):
        history = [{"role": "user", "content": history}]
    items = [*history, *trip.response()["output"], *changes.get("input", [])]
    return jsontext.encode(request | changes | {"input": items})
