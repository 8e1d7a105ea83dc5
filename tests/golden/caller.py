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


def transcript(trip, *, is_full=False):
    """Unless it is full, the transcript leaves out what is the same in every answer."""
    status, headers = trip.output.head
    head = [f"{name}: {value}" for name, value in headers.items() if is_full or name not in _USUAL_HEADERS]
    if trip.is_stream:
        events = trip.events()
        lines = [_full_line(event) if is_full else _line(event, events[0]["response"]) for event in events]
    else:
        head = head if status == 200 else [f"HTTP {status}", *head, ""]
        body = json.loads(trip.output.data)
        lines = [pretty(body if is_full else _with_short_usage(body))]
    return "\n".join([*head, with_seals_opened("\n".join(lines))]) + _for_the_ledger(trip.record)


def with_seals_opened(text):
    return _SEALED.sub(_unsealed, text)


def _full_line(event):
    fields = {key: value for key, value in event.items() if key != "type"}
    return f"{event['type']} {pretty(fields) if 'response' in event else one_line(fields)}"


def _line(event, first_response):
    """Of a response, only what has changed since `response.created` is shown."""
    fields = event
    if "response" in event:
        fields = {key: value for key, value in event["response"].items() if (key, value) not in first_response.items()}
    shown = {key: value for key, value in _with_short_usage(fields).items() if key not in _CHECKED}
    return f"{event['type']} {one_line(shown)}" if shown else event["type"]


def _with_short_usage(response):
    """Put the counts side by side, without those that are zero, and without a total that is the plain sum."""
    if not (usage := response.get("usage")):
        return response
    counts = {}
    for name, value in usage.items():
        counts |= value if isinstance(value, dict) else {name: value}
    if counts["total_tokens"] == counts["input_tokens"] + counts["output_tokens"]:
        del counts["total_tokens"]
    return response | {"usage": {name: count for name, count in counts.items() if count != 0}}


def _unsealed(match):
    return f"{match[1]}<{base64.urlsafe_b64decode(match[2]).decode()}>"


def _for_the_ledger(record):
    """A failed response shows neither what it cost nor the upstream's code."""
    names = (*Usage.__struct_fields__, "upstream_code") if record.outcome == "failed" else ()
    known = {name: value for name in names if (value := getattr(record, name))}
    return f"\n\nRecorded: {one_line(known)}" if known else ""
