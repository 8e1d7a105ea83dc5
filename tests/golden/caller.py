"""What the caller gets from a finished trip, written for a reviewer."""

import base64
import json
import re

from tests.golden.cases import one_line, pretty
from translate.core.events import Usage

# check_stream vouches for these, so a transcript need not repeat them on every line.
_CHECKED = {"type", "sequence_number", "item_id", "output_index", "output"}
_USUAL_HEADERS = {"content-type", "content-length", "cache-control", "x-models-etag", "x-reasoning-included"}
_SEALED = re.compile(r"(gw1\.[a-z-]+\.[0-9a-f]+\.)([\w=-]+)")


def transcript(trip):
    (status, headers), lines = trip.output.head, []
    head = [f"{name}: {value}" for name, value in headers.items() if name not in _USUAL_HEADERS]
    if trip.is_stream:
        events = trip.events()
        lines = [_line(event, events[0]["response"]) for event in events]
    else:
        head = head if status == 200 else [f"HTTP {status}", *head, ""]
        lines = [pretty(json.loads(trip.output.data))]
    return "\n".join([*head, _SEALED.sub(_unsealed, "\n".join(lines))]) + _for_the_ledger(trip.record)


def _line(event, first_response):
    """Of a response, only what has changed since `response.created` is shown."""
    fields = event
    if "response" in event:
        fields = {key: value for key, value in event["response"].items() if (key, value) not in first_response.items()}
    shown = {key: value for key, value in fields.items() if key not in _CHECKED}
    return f"{event['type']} {one_line(shown)}" if shown else event["type"]


def _unsealed(match):
    return f"{match[1]}<{base64.urlsafe_b64decode(match[2]).decode()}>"


def _for_the_ledger(record):
    """A failed response shows neither what it cost nor the upstream's code."""
    names = (*Usage.__struct_fields__, "upstream_code") if record.outcome == "failed" else ()
    known = {name: value for name in names if (value := getattr(record, name))}
    return f"\n\nRecorded: {one_line(known)}" if known else ""
