"""From the bytes of a request to its wire structs."""

import msgspec
from msgspec.structs import replace

from translate.callers.admission import check_value_count
from translate.core import failures, jsontext
from translate.core.failures import Failure, describe_unreadable
from translate.core.quoting import quoted
from translate.wire import responses as wire

_request = msgspec.json.Decoder(wire.Request)
_with_any_items = msgspec.json.Decoder(wire.RequestWithAnyItems)
_head = msgspec.json.Decoder(wire.Head)


class Malformed(Exception):
    """Raised for a request that is readable JSON of the wrong shape."""

    def __init__(self, request: wire.Request, failure: Failure) -> None:
        self.request = request
        self.failure = failure


def decode_request(body: bytes | bytearray) -> wire.Request:
    check_value_count(body)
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
        kind = f" of type {quoted(item['type'])}" if isinstance(item.get("type"), str) else ""
        return wire.MisshapenItem(problem=f"An input item{kind} is malformed: {error}")


def _decode_head(body: bytes | bytearray) -> wire.Request:
    try:
        head = jsontext.decode(_head, body)
    except jsontext.UNREADABLE as error:
        raise describe_unreadable(error) from None
    return wire.Request(head.model if isinstance(head.model, str) else "", stream=head.stream is True)
