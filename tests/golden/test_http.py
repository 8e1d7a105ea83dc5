"""The four HTTP routes, from a request to the upstream and back. fixtures/README.md describes the files."""

import json
from dataclasses import dataclass, field

from tests.golden import caller
from tests.golden.cases import each_case
from tests.golden.inputs import NOW, access_to, directory_of, request_of
from translate import pipeline
from translate.callers.reply import Reply
from translate.callers.responses.decode import Malformed, decode_request
from translate.core import jsontext
from translate.core.failures import Failure
from translate.stages import classify as upstream_errors
from translate.upstreams.exchange import Exchange

AREAS = ("caller", "anthropic", "chat", "openai")


@each_case(*AREAS, where=lambda case: not case.owns("listing.json"))
def test_request(case, snapshot):
    directory, (headers, body), answer = directory_of(case), request_of(case), answer_of(case)
    trip = travel(directory, headers, body, answer)
    outputs = {}
    if trip.exchange and (answer is None or case.owns("request.json", "gateway.toml")):
        outputs["upstream.json"] = sent(trip.exchange)
    if trip.received:
        outputs["caller.txt"] = trip.received
        assert travel(directory, headers, body, answer, chunk_size=1).received == trip.received
    if case.owns("next.json"):
        later = travel(directory, headers, next_request(body, trip.reply, case.json("next.json")), None)
        outputs["next-upstream.json"] = sent(later.exchange) if later.exchange else later.received
    case.expect(snapshot, outputs)


@each_case(*AREAS, where=lambda case: case.owns("listing.json"))
def test_listing(case, snapshot):
    provider = next(iter(directory_of(case).config.providers.values()))
    answers, asked, answer = case.json("listing.json"), [], None
    discovery = pipeline.discover(
        provider, access_to(provider), "1.2.3", jsontext.encode(case.json("bundled.json", {}))
    )
    try:
        while True:
            get = discovery.send(answer)
            assert get.optional or get.url in answers, f"listing.json has no answer to {get.url}"
            asked.append({"url": get.url, "headers": get.headers})
            answer = answers.get(get.url)
    except StopIteration as stop:
        outcome = {"models": stop.value}
    except jsontext.UNREADABLE:
        outcome = {"failure": "unreadable"}
    except Failure as failure:
        outcome = {"failure": f"{failure.code}: {failure.message}"}
    case.expect(snapshot, {"models.json": {"asked": asked, **outcome}})


@dataclass
class UpstreamAnswer:
    body: bytes
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Trip:
    exchange: Exchange | None = None
    reply: Reply | None = None
    received: str | None = None


def answer_of(case):
    if case.find("upstream.http"):
        head, _, body = case.bytes("upstream.http").partition(b"\n\n")
        status_line, *header_lines = head.decode().split("\n")
        return UpstreamAnswer(body, int(status_line.split()[1]), dict(line.split(": ", 1) for line in header_lines))
    return UpstreamAnswer(case.bytes("upstream.sse")) if case.find("upstream.sse") else None


def travel(directory, headers, body, answer, chunk_size=1 << 20):
    """Take a request through the stages in the order that the server does. With no answer, stop at the upstream."""
    trip, malformed, relayed = Trip(), None, {}
    try:
        request = decode_request(body)
    except Malformed as error:
        request, malformed = error.request, error.failure
    except Failure as failure:
        return Trip(received=caller.refusal(failure, accepts_stream="text/event-stream" in headers.get("accept", "")))
    trip.reply = pipeline.begin_reply(request, "0", lambda: NOW)
    try:
        if malformed:
            raise malformed
        target = directory.resolve(request.model)
        turn = pipeline.prepare(request, target, pipeline.thread_of(request, headers), body)
        trip.exchange = pipeline.render(turn, target.provider, access_to(target.provider))
        if answer is None:
            return trip
        relayed = trip.exchange.relay(answer.headers)
        read(answer, turn, trip, chunk_size)
    except Failure as failure:
        trip.reply.fail(failure)
    head = "".join(f"{name}: {value}\n" for name, value in relayed.items())
    trip.received = head + caller.transcript(trip.reply, streams=bool(request.stream))
    return trip


def read(answer, turn, trip, chunk_size):
    if answer.status != 200 or "json" in answer.headers.get("content-type", ""):
        raise trip.exchange.classify(upstream_errors.from_response(answer.status, answer.headers, answer.body))
    reading = pipeline.Answer(turn, trip.exchange, trip.reply)
    try:
        for start in range(0, len(answer.body), chunk_size):
            reading.feed(answer.body[start : start + chunk_size])
        reading.end()
    finally:
        reading.keep_usage()


def sent(exchange):
    return {"url": exchange.url, "headers": exchange.headers, "body": json.loads(exchange.body)}


def next_request(body, reply, changes):
    """As Codex does, send the history again, with the reply's items and the new input after it."""
    request = json.loads(body)
    history = request["input"]
    if isinstance(history, str):
        history = [{"role": "user", "content": history}]
    items = [*history, *caller.response_of(reply)["output"], *changes.get("input", [])]
    return jsontext.encode(request | changes | {"input": items})
