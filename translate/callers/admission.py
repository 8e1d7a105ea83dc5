"""Which requests are let in. A flood or an oversized body is refused, so that it cannot fill the memory."""

import gzip
import io
import zlib
from collections.abc import Iterator, Mapping
from itertools import accumulate

import zstandard
from msgspec import Struct

from translate.core import failures
from translate.core.failures import unreadable
from translate.core.quoting import quoted

MAX_BODY_BYTES = 64 * 1024 * 1024
MAX_BYTES_IN_PROGRESS = 192 * 1024 * 1024  # A request takes about four times its size while it runs.
_STEP = 1024 * 1024

# Each JSON value costs about a hundred bytes once decoded, so a body of `{},{},...` would grow fiftyfold.
# A real conversation with this many brackets and commas is beyond every model's context window.
MAX_VALUES = 1_500_000
_VALUE_STARTS = (b"{", b"[", b",")


class Load(Struct):
    """What is in progress in the whole server."""

    requests: int = 0
    bytes: int = 0


class Admission:
    """One request's share of the load, for the length of a `with` block. It collects the body within the limits."""

    def __init__(self, load: Load, max_requests: int, headers: Mapping[str, str]) -> None:
        self._load = load
        self._max_requests = max_requests
        self._headers = headers
        self._body = bytearray()
        self._counted_bytes = 0

    def __enter__(self) -> "Admission":
        if self._load.requests >= self._max_requests:
            raise failures.busy()
        if int(self._headers.get("content-length", 0)) > MAX_BODY_BYTES:
            raise failures.too_large()
        self._load.requests += 1
        return self

    def __exit__(self, *_: object) -> None:
        self._load.requests -= 1
        self._load.bytes -= self._counted_bytes

    def add(self, piece: bytes) -> None:
        """Add a piece to the body, or raise if that would pass a size limit."""
        if len(self._body) + len(piece) > MAX_BODY_BYTES:
            raise failures.too_large()
        if self._load.bytes + len(piece) > MAX_BYTES_IN_PROGRESS:
            raise failures.busy()
        self._counted_bytes += len(piece)
        self._load.bytes += len(piece)
        self._body += piece

    def take_body(self) -> bytearray:
        """Return the whole body, expanded if it came compressed, and keep no copy of it."""
        encoding = self._headers.get("content-encoding", "identity").strip().lower()
        if encoding not in ("identity", ""):
            for piece in expand(self._take(), encoding):
                self.add(piece)
        return self._take()

    def _take(self) -> bytearray:
        body, self._body = self._body, bytearray()
        return body


def check_value_count(body: bytes | bytearray) -> None:
    """Raise if a body has so many JSON values that decoding it would fill the memory."""
    if len(body) > MAX_VALUES and _has_too_many_values(body):
        raise failures.too_large()


def _has_too_many_values(body: bytes | bytearray) -> bool:
    slices = (body[start : start + 65_536] for start in range(0, len(body), 65_536))
    # `replace` jumps from one match to the next, where `count` would look at every byte.
    counts = (len(part) - len(part.replace(mark, b"")) for part in slices for mark in _VALUE_STARTS if mark in part)
    return any(total > MAX_VALUES for total in accumulate(counts))


def expand(body: bytes | bytearray, encoding: str) -> Iterator[bytes]:
    """Yield the content piece by piece, so that expanding can stop at the size limit."""
    if encoding not in ("gzip", "zstd"):
        raise unreadable(f"has the encoding {quoted(encoding)}; use gzip, zstd or none")
    source = io.BytesIO(body)
    try:
        reader = (
            gzip.GzipFile(fileobj=source)
            if encoding == "gzip"
            else zstandard.ZstdDecompressor().stream_reader(source, read_across_frames=True)
        )
        while piece := reader.read(_STEP):
            yield piece
    except (OSError, EOFError, zlib.error, zstandard.ZstdError):
        raise unreadable(f"is not valid {encoding}") from None
