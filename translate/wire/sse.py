"""Server-sent events, from bytes cut anywhere."""

import re

import msgspec

from translate.core import failures, jsontext

MAX_EVENT_BYTES = 64 * 1024 * 1024
DONE = b"[DONE]"
"""The data with which OpenAI's formats close a stream."""

_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_KEEP_ALIVE = re.compile(rb":.*|\[?(ping|pong|keep[-_ ]?alive|heartbeat)\]?", re.IGNORECASE)
_any_json = msgspec.json.Decoder(msgspec.Raw)


class EventSplitter:
    """Cuts a stream of bytes into the data of its events.

    Only CR and LF end a line, because JSON carries U+2028 and the other Unicode line ends unescaped.
    """

    def __init__(self) -> None:
        self._unfinished = bytearray()
        self._is_first_line = True
        self._ended_in_cr = False
        self._name_line = b""
        self._data: list[bytes] = []
        self._size = 0

    def feed(self, chunk: bytes) -> list[bytes]:
        """Return the data of each event that this chunk completes."""
        events = self._events(self._lines(chunk)) if chunk else []
        self._size = self._size + len(chunk) if (self._data or self._unfinished) and not events else 0
        if self._size > MAX_EVENT_BYTES:
            raise failures.garbled()
        return events

    def end(self) -> list[bytes]:
        """Return the data of a last event that lacks its empty line, unless the data itself was cut."""
        return [data for data in self._events(self._lines(b"\n\n\n")) if data == DONE or _is_json(data)]

    def _lines(self, chunk: bytes) -> list[bytes]:
        """Return the lines that this chunk completes."""
        if self._ended_in_cr:
            chunk = chunk.removeprefix(b"\n")
        self._ended_in_cr = chunk.endswith(b"\r")
        if b"\r" in chunk:
            chunk = chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        *lines, rest = chunk.split(b"\n")
        if lines and self._unfinished:
            lines[0] = bytes(self._unfinished) + lines[0]
            self._unfinished.clear()
        if lines and self._is_first_line:
            lines[0], self._is_first_line = lines[0].removeprefix(_BYTE_ORDER_MARK), False
        self._unfinished += rest
        return lines

    def _events(self, lines: list[bytes]) -> list[bytes]:
        events, data = [], self._data
        for line in lines:
            if line.startswith(b"data:"):
                data.append(line[5:].strip())
            elif not line:
                event = b"\n".join(data).strip()
                if event.startswith(b"{") or (event and not self._is_named_keep_alive()):
                    events.append(event)
                data.clear()
                self._name_line = b""
            elif line.startswith(b"event:"):
                self._name_line = line
            elif line.startswith(b"error:"):  # Old llama.cpp builds report a failure in a field of this name.
                data.append(b'{"error":' + line[6:] + b"}")
        return events

    def _is_named_keep_alive(self) -> bool:
        return bool(_KEEP_ALIVE.fullmatch(self._name_line.removeprefix(b"event:").strip()))


def is_padding(data: bytes) -> bool:
    """Return whether an event's data says nothing: it is a keep-alive word, or JSON such as `null` or `[]`.

    Other data that cannot be read may be a damaged part of the answer, so it must not be skipped.
    """
    if data.startswith(b"{") or b'":' in data:
        return False
    return bool(_KEEP_ALIVE.fullmatch(data)) or _is_json(data)


def _is_json(data: bytes) -> bool:
    try:
        jsontext.decode(_any_json, data)
    except jsontext.UNREADABLE:
        return False
    return True
