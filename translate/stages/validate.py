"""Inline images, checked before any inference. The gateway fetches nothing."""

import re

import pybase64

from translate.core import failures
from translate.core.conversation import Image

MAX_ENCODED_BYTES = 8 * 1024 * 1024

_DATA_URL = re.compile(r"data:[^,]{0,100};base64,", re.IGNORECASE)
_SIGNATURES = {
    "image/png": re.compile(rb"\x89PNG\r\n\x1a\n"),
    "image/jpeg": re.compile(rb"\xff\xd8\xff"),
    "image/gif": re.compile(rb"GIF8[79]a"),
    "image/webp": re.compile(rb"RIFF....WEBP", re.DOTALL),
}


def read_image(url: object, detail: str | None) -> Image:
    """The bytes decide the media type, because upstreams refuse a wrong label."""
    header = _DATA_URL.match(url) if isinstance(url, str) else None
    if header is None:
        raise failures.unsupported("Images must be inline base64 data URLs; remote URLs and file ids are not fetched")
    if len(header.string) - header.end() > MAX_ENCODED_BYTES:
        raise failures.invalid("An image is over the limit of 8 MiB in base64")
    encoded = header.string[header.end() :]
    try:
        content = pybase64.b64decode(encoded, validate=True)
    except ValueError:
        raise failures.invalid("An image is not valid base64") from None
    for media_type, signature in _SIGNATURES.items():
        if signature.match(content):
            return Image(media_type, encoded, detail)
    raise failures.invalid("An image is not a PNG, JPEG, GIF or WebP file")
