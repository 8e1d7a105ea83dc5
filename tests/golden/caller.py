"""What the caller gets from a finished reply, written for a reviewer."""

import base64
import json
import re

from msgspec.structs import asdict

from tests.golden.cases import one_line, pretty
from tests.harness.grammar import check_stream
from translate.callers.responses.bodies import http_error
from translate.core import jsontext

# check_stream vouches for these, so a transcript need not repeat them on every line.
_CHECKED = {"type", "sequence_number", "item_id", "output_index", "output"}
_SEALED = re.compile(r"(gw1\.[a-z-]+\.[0-9a-f]+\.)([\w=-]+)")


def transcript(reply, *, streams):
    """Call it once: it takes the reply's frames."""
    assert reply.ended, "the reply has no terminal event"
    events = [_event(frame) for frame in reply.writer.take().split(b"\n\n")[:-1]]
    check_stream(events)
    if reply.failure and (reply.failure.plain_http or not streams):
        text = refusal(reply.failure)
    elif streams:
        text = "\n".join(_line(event, events[0]["response"]) for event in events)
    else:
        text = pretty(response_of(reply))
    return _SEALED.sub(_unsealed, text) + _for_the_ledger(reply)


def refusal(failure, *, accepts_stream=False):
    status, headers, body = http_error(failure, accepts_stream=accepts_stream)
    head = [f"{name}: {value}" for name, value in headers.items() if name != "content-type"]
    return "\n".join([f"HTTP {status}", *head, "", pretty(json.loads(body))])


def response_of(reply):
    return json.loads(jsontext.encode(reply.writer.response))


def _event(frame):
    name, data = frame.split(b"\n")
    event = json.loads(data.removeprefix(b"data: "))
    assert name == f"event: {event['type']}".encode()
    return event


def _line(event, first_response):
    """Of a response, only what has changed since `response.created` is shown."""
    fields = event
    if "response" in event:
        fields = {key: value for key, value in event["response"].items() if (key, value) not in first_response.items()}
    shown = {key: value for key, value in fields.items() if key not in _CHECKED}
    return f"{event['type']} {one_line(shown)}" if shown else event["type"]


def _unsealed(match):
    return f"{match[1]}<{base64.urlsafe_b64decode(match[2]).decode()}>"


def _for_the_ledger(reply):
    """A failed response shows neither what it cost nor the upstream's code."""
    facts = asdict(reply.usage) | {"upstream_code": reply.failure.upstream_code} if reply.failure else {}
    known = {name: value for name, value in facts.items() if value}
    return f"\n\nRecorded: {one_line(known)}" if known else ""
