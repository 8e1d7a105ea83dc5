"""Limits on what is in progress at once, so that a flood is refused instead of filling memory."""

from server.web.caller import Caller
from translate.callers import admission
from translate.callers.responses.decode import MAX_BODY_BYTES
from translate.core import failures
from translate.core.failures import too_large

MAX_BYTES_IN_PROGRESS = 192 * 1024 * 1024  # A request takes about four times its size while it runs.


class Load:
    def __init__(self) -> None:
        self.requests = 0
        self.bytes = 0


class Admission:
    """One request's share of the load, for the length of a `with` block."""

    def __init__(self, load: Load, max_requests: int) -> None:
        self._load = load
        self._max_requests = max_requests
        self._bytes = 0

    def __enter__(self) -> "Admission":
        if self._load.requests >= self._max_requests:
            raise failures.busy()
        self._load.requests += 1
        return self

    def __exit__(self, *_: object) -> None:
        self._load.requests -= 1
        self._load.bytes -= self._bytes

    async def read_body(self, caller: Caller) -> bytes | bytearray:
        if int(caller.headers.get("content-length", 0)) > MAX_BODY_BYTES:
            raise too_large()
        body, has_more = bytearray(), True
        while has_more:
            piece, has_more = await caller.read()
            self._append(body, piece)
        encoding = caller.headers.get("content-encoding", "identity").strip().lower()
        if encoding in ("identity", ""):
            return body
        expanded = bytearray()
        for piece in admission.expand(body, encoding):
            self._append(expanded, piece)
        return expanded

    def _append(self, body: bytearray, piece: bytes) -> None:
        if len(body) + len(piece) > MAX_BODY_BYTES:
            raise too_large()
        if self._load.bytes + len(piece) > MAX_BYTES_IN_PROGRESS:
            raise failures.busy()
        self._bytes += len(piece)
        self._load.bytes += len(piece)
        body += piece
