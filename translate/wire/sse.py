"""Server-sent events, from bytes cut anywhere."""

from translate.core import failures

MAX_EVENT_BYTES = 64 * 1024 * 1024


class EventSplitter:
    """Cuts a stream of bytes into the data of its events.

    It splits on line feeds alone, because JSON carries U+2028 and the other Unicode line ends unescaped.
    """

    def __init__(self) -> None:
        self._unfinished = bytearray()
        self._data: list[bytes] = []
        self._size = 0

    def feed(self, chunk: bytes) -> list[bytes]:
        """Return the data of each event that this chunk completes."""
        *lines, rest = chunk.split(b"\n")
        if lines and self._unfinished:
            lines[0] = bytes(self._unfinished) + lines[0]
            self._unfinished.clear()
        self._unfinished += rest
        events, data = [], self._data
        for line in lines:
            if line.startswith(b"data:"):
                data.append(line[5:].strip())
            elif not line or line == b"\r":
                if event := b"\n".join(data):
                    events.append(event)
                data.clear()
            elif line.startswith(b"error:"):  # Old llama.cpp builds report a failure in a field of this name.
                data.append(b'{"error":' + line[6:] + b"}")
        self._size = self._size + len(chunk) if (data or rest) and not events else 0
        if self._size > MAX_EVENT_BYTES:
            raise failures.garbled()
        return events
