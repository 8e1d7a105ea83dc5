"""Small pieces of a Responses request."""

import base64
import struct
import zlib

WEATHER = {
    "type": "function",
    "name": "get_weather",
    "description": "Tell the weather in a city.",
    "parameters": {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]},
}
PATCH = {"type": "custom", "name": "apply_patch", "description": "Edit files."}


def user(*parts):
    content = [{"type": "input_text", "text": part} if isinstance(part, str) else part for part in parts]
    return {"type": "message", "role": "user", "content": content}


def result_of(call, output):
    return {"type": f"{call['type']}_output", "call_id": call["call_id"], "output": output}


def image(content=None, media_type="image/png"):
    data = base64.b64encode(png() if content is None else content).decode()
    return {"type": "input_image", "image_url": f"data:{media_type};base64,{data}"}


def png(side=8):
    """Return a red square."""
    header = struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0)
    pixels = zlib.compress((b"\0" + b"\xff\0\0" * side) * side)
    return b"\x89PNG\r\n\x1a\n" + _chunk(b"IHDR", header) + _chunk(b"IDAT", pixels) + _chunk(b"IEND", b"")


def _chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
