"""What an upstream can tell about an image or a PDF from its first bytes."""

import base64
import binascii
import struct

from tests.standins.base import Refusal, require

SIGNATURES = {
    "image/png": b"\x89PNG\r\n\x1a\n",
    "image/jpeg": b"\xff\xd8\xff",
    "image/gif": b"GIF8",
    "image/webp": b"RIFF",
}


def decode_image(media_type, data):
    require(media_type in SIGNATURES, f"unsupported image type {media_type}")
    try:
        content = base64.b64decode(data, validate=True)
    except binascii.Error:
        raise Refusal("invalid base64 image data") from None
    require(content, "image cannot be empty")
    require(content.startswith(SIGNATURES[media_type]), f"image does not match the media type {media_type}")
    return content


def check_pdf(url):
    head, _, data = url.partition(",")
    require(head == "data:application/pdf;base64", "a file must be an inline PDF")
    require(b"%PDF-" in base64.b64decode(data)[:1024], "the PDF is not valid")


def longest_side(content):
    """Only PNG and GIF keep their size at a fixed place; other formats count as small."""
    if content.startswith(SIGNATURES["image/png"]) and len(content) >= 24:
        return max(struct.unpack(">II", content[16:24]))
    if content.startswith(SIGNATURES["image/gif"]) and len(content) >= 10:
        return max(struct.unpack("<HH", content[6:10]))
    return 1
