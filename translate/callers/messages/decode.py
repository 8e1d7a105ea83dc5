"""From the bytes of a request to its wire struct."""

import msgspec

from translate.callers.admission import check_value_count
from translate.core import failures, jsontext
from translate.wire import messages as wire

_request = msgspec.json.Decoder(wire.Request)


def decode_request(body: bytes | bytearray) -> wire.Request:
    check_value_count(body)
    try:
        return jsontext.decode(_request, body)
    except msgspec.ValidationError as error:
        raise failures.invalid(f"The request is malformed: {error}.") from None
    except jsontext.UNREADABLE as error:
        raise failures.describe_unreadable(error) from None
