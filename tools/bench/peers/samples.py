"""Requests in the shape and size of Codex's."""

from __future__ import annotations

import base64
import json
import math
import random
import struct
import uuid
import zlib
from dataclasses import dataclass

from tools.bench.peers.mock import Json, Script, dumps

MIB = 1024 * 1024


@dataclass(frozen=True)
class Request:
    """A serialised Responses request with a gap where the script goes."""

    before: bytes
    after: bytes
    must_arrive: tuple[str, ...]  # tags and images that the upstream has to receive, in order

    def parts(self, script: Script) -> tuple[bytes, ...]:
        return self.before, script.marker().encode(), self.after

    def __len__(self) -> int:
        return len(self.before) + len(self.after)


def _filler(size: int, seed: int) -> str:
    """Source-like text with the quotes, newlines and non-ASCII of real tool output."""
    line = '    total_{0} = load("src/module_{0}.py", retries=3)  # checks the résumé → ok\n'
    return "".join(line.format(seed + n) for n in range(size // 84))


def _message(role: str, text: str, *extra: Json) -> Json:
    kind = "output_text" if role == "assistant" else "input_text"
    return {"type": "message", "role": role, "content": [{"type": kind, "text": text}, *extra]}


def _tools() -> list[Json]:
    fields = {f"arg_{n}": {"type": "string", "description": _filler(90, n)} for n in range(4)}
    schema = {"type": "object", "properties": fields, "required": ["arg_0"]}
    function = {"type": "function", "strict": False, "parameters": schema}
    tools = [{**function, "name": f"tool_{n}", "description": _filler(400, n)} for n in range(19)]
    grammar = {"type": "grammar", "syntax": "lark", "definition": "start: /(.|\\n)+/"}
    patch = {"type": "custom", "name": "apply_patch", "description": "Edit.", "format": grammar}
    return [*tools, patch]


def _png_base64(encoded_size: int, seed: int) -> str:
    """A valid greyscale PNG of noise that is about ``encoded_size`` long in base64."""

    def section(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    side, noise = math.isqrt(encoded_size * 3 // 4), random.Random(seed)
    rows = b"".join(b"\0" + noise.randbytes(side) for _ in range(side))
    header = section(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0))
    body = section(b"IDAT", zlib.compress(rows, 0)) + section(b"IEND", b"")
    return base64.b64encode(b"\x89PNG\r\n\x1a\n" + header + body).decode()


def codex_request(model: str, rounds: int = 30, images: int = 0) -> Request:
    """20 tools, 25 KB of developer messages, tool rounds of 1.9 KB and images of 4 MiB each."""
    items = [_message("developer", _filler(8400, n)) for n in range(3)]
    items.append(_message("user", "Fix the failing test."))
    must_arrive = []
    for n in range(rounds):
        call, tag = f"call_{n:06}", f"ROUND-{n:06}"
        arguments = json.dumps({"arg_0": f"sed -n '1,80p' src/module_{n}.py"})
        output = f"{tag}\n{_filler(1520, n % 900)}"
        items += [
            _message("assistant", f"Reading module {n}."),
            {"type": "function_call", "call_id": call, "name": "tool_0", "arguments": arguments},
            {"type": "function_call_output", "call_id": call, "output": output},
        ]
        must_arrive.append(tag)
    for n in range(images):
        must_arrive.append(_png_base64(4 * MIB, n))
        image = {"type": "input_image", "image_url": f"data:image/png;base64,{must_arrive[-1]}"}
        items += [_message("user", f"Screenshot {n}.", image), _message("assistant", "Seen.")]
    body = {
        "model": model,
        "instructions": "You are a coding agent.",
        "input": [*items, _message("user", "<script>")],
        "tools": _tools(),
        "tool_choice": "auto",
        "parallel_tool_calls": True,
        "store": False,
        "stream": True,
        "include": ["reasoning.encrypted_content"],
        "prompt_cache_key": str(uuid.uuid4()),
    }
    before, _, after = dumps(body).partition(b"<script>")
    return Request(before, after, tuple(must_arrive))
