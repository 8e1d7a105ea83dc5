"""From the bytes of a request to its wire structs."""

from itertools import accumulate

import msgspec
from msgspec.structs import replace

from translate.core import failures, jsontext
from translate.core.failures import Failure, describe_unreadable, too_large
from translate.wire import responses as wire

# Each JSON value costs about a hundred bytes once decoded, so a body of `{},{},...` would grow fiftyfold.
# A real conversation with this many brackets and commas is beyond every model's context window.
MAX_VALUES = 1_500_000
_VALUE_STARTS = (b"{", b"[", b",")

_request = msgspec.json.Decoder(wire.Request)
_with_any_items = msgspec.json.Decoder(wire.RequestWithAnyItems)
_head = msgspec.json.Decoder(wire.Head)


class Malformed(Exception):
    """Raised for a request that is readable JSON of the wrong shape."""

    def __init__(self, request: wire.Request, failure: Failure) -> None:
        self.request = request
        self.failure = failure


def decode_request(body: bytes | bytearray) -> wire.Request:
    if len(body) > MAX_VALUES and _has_too_many_values(body):
        raise too_large()
    try:
        return _decode(body)
    except msgspec.ValidationError as error:
        raise Malformed(_decode_head(body), failures.invalid(f"The request is malformed: {error}.")) from None
    except jsontext.UNREADABLE as error:
        raise describe_unreadable(error) from None


def _decode(body: bytes | bytearray) -> wire.Request:
    """Decode a request, with a placeholder for each misshapen item.

    One misshapen item does not fail the request here: it may be old, and must not end the thread.
    """
    try:
        return jsontext.decode(_request, body)
    except msgspec.ValidationError as error:
        if "`$.input[" not in str(error):
            raise
        request = jsontext.decode(_with_any_items, body)
        if not all(isinstance(item, dict) for item in request.input or ()):
            raise
        return replace(request, input=[_item(item) for item in request.input or ()])


def _item(item: jsontext.Json) -> wire.Item:
    try:
        return msgspec.convert(item, wire.Item)
    except msgspec.ValidationError as error:
        kind = f" of type {failures.quoted(item['type'])}" if isinstance(item.get("type"), str) else ""
        return wire.MisshapenItem(problem=f"An input item{kind} is malformed: {error}")


def _has_too_many_values(body: bytes | bytearray) -> bool:
    slices = (body[start : start + 65_536] for start in range(0, len(body), 65_536))
    # `replace` jumps from one match to the next, where `count` would look at every byte.
    counts = (len(part) - len(part.replace(mark, b"")) for part in slices for mark in _VALUE_STARTS if mark in part)
    return any(total > MAX_VALUES for total in accumulate(counts))


def _decode_head(body: bytes | bytearray) -> wire.Request:
    try:
        head = jsontext.decode(_head, body)
    except jsontext.UNREADABLE as error:
        raise describe_unreadable(error) from None
    return wire.Request(head.model if isinstance(head.model, str) else "", stream=head.stream is True)
