"""Compressed request bodies, expanded no further than the size limit."""

import gzip
import io
import zlib
from collections.abc import Iterator

import zstandard

from translate.core.failures import quoted, unreadable

_STEP = 1024 * 1024


def expand(body: bytes | bytearray, encoding: str) -> Iterator[bytes]:
    """Yield the content piece by piece, so that the caller can stop at its limit."""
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
