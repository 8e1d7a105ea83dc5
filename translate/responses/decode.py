"""From the bytes of a request to its wire structs."""

import msgspec

from translate import failures, jsontext
from translate.failures import Code, Failure
from translate.responses import wire

MAX_BODY_BYTES = 64 * 1024 * 1024

# Each JSON value costs about a hundred bytes once decoded, so a body of `{},{},...` would grow fiftyfold.
# A real conversation with this many brackets and commas is beyond every model's window.
MAX_VALUES = 1_500_000
_ALL_BUT_VALUE_MARKS = bytes(set(range(256)) - set(b"{[,"))

_request = msgspec.json.Decoder(wire.Request)
_head = msgspec.json.Decoder(wire.Head)


class Malformed(Exception):
    """Readable JSON of the wrong shape."""

    def __init__(self, request: wire.Request, failure: Failure) -> None:
        self.request = request
        self.failure = failure


def too_large() -> Failure:
    message = "The request is over the limit of 64 MiB or 1.5 million JSON values. Compact the chat or drop images."
    return Failure(Code.REQUEST_TOO_LARGE, message, plain_http=True)


def unreadable(problem: str) -> Failure:
    return Failure(Code.INVALID_REQUEST, f"The request body {problem}.", plain_http=True)


def decode_request(body: bytes | bytearray) -> wire.Request:
    if len(body) > MAX_VALUES and _count_values(body) > MAX_VALUES:
        raise too_large()
    try:
        return jsontext.decode(_request, body)
    except msgspec.ValidationError as error:
        raise Malformed(_decode_head(body), failures.invalid(f"The request is malformed: {error}.")) from None
    except jsontext.UNREADABLE as error:
        raise describe_unreadable(error) from None


def _count_values(body: bytes | bytearray) -> int:
    slices = (body[start : start + 65_536] for start in range(0, len(body), 65_536))
    # Looking for a byte is many times faster than counting, and the slices of an image hold none.
    return sum(len(part.translate(None, _ALL_BUT_VALUE_MARKS)) for part in slices if _has_value_marks(part))


def _has_value_marks(part: bytes | bytearray) -> bool:
    return b"," in part or b"{" in part or b"[" in part


def _decode_head(body: bytes | bytearray) -> wire.Request:
    try:
        head = jsontext.decode(_head, body)
    except jsontext.UNREADABLE as error:
        raise describe_unreadable(error) from None
    return wire.Request(head.model if isinstance(head.model, str) else "", stream=head.stream is True)


def describe_unreadable(error: Exception) -> Failure:
    match error:
        case RecursionError():
            return unreadable("is nested too deeply")
        case msgspec.ValidationError() if str(error).startswith("Expected"):
            return unreadable("is not a JSON object")
        case _:
            return unreadable(f"is not valid JSON: {error}")
