"""An upstream that costs next to nothing. It speaks Anthropic Messages and Chat Completions."""

from __future__ import annotations

import contextlib
import json
import re
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Literal
from urllib.parse import urlsplit

Json = dict[str, Any]
Style = Literal["words", "stamped", "awkward"]

LOOPBACK = "127.0.0.1"
WORDS = (" the", " gateway", " streams", ' "each"', " token", ".\n", " naïve", " 日本語", " ok")
AWKWARD = ("a\u2028b", "c\u2029d", "e\u0085f", "g\r\nh", "\n\ndata: [DONE]\n\n", "😀", '\\"', "end")


@dataclass(frozen=True)
class Script:
    """The reply wanted from the mock. It travels as text in the last user message."""

    deltas: int
    gap_us: int = 0  # 0: the whole reply in one write; otherwise one event per write
    style: Style = "words"

    def marker(self) -> str:
        """The script as text, with a nonce so that no gateway can answer from a cache."""
        return f"BENCH:{self.deltas}:{self.gap_us}:{self.style}:{uuid.uuid4().hex}"

    @classmethod
    def find(cls, body: bytes) -> Script:
        """The last script in an upstream request, or a short reply if there is none."""
        pattern = re.compile(rb"BENCH:(\d{1,6}):(\d{1,6}):(words|stamped|awkward):")
        match = pattern.match(body, max(body.rfind(b"BENCH:"), 0))
        if match is None:
            return cls(len(WORDS))
        style: Any = match[3].decode()
        return cls(int(match[1]), int(match[2]), style)

    def text(self, index: int) -> str:
        """Delta number ``index``. A stamped delta carries the time at which it was made."""
        if self.style == "stamped":
            return f"{index}@{time.monotonic_ns()};"
        pool = AWKWARD if self.style == "awkward" else WORDS
        return pool[index % len(pool)]

    def matches(self, text: str) -> bool:
        """Whether ``text`` is the whole reply."""
        if self.style == "stamped":
            return re.sub(r"@\d+;", ";", text) == "".join(f"{i};" for i in range(self.deltas))
        return text == "".join(map(self.text, range(self.deltas)))


def dumps(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()


def _chunk(data: bytes) -> bytes:
    return b"%x\r\n%b\r\n" % (len(data), data)


def anthropic_events(script: Script) -> Iterator[bytes]:
    """The scripted reply as Anthropic Messages server-sent events."""

    def event(kind: str, **fields: object) -> bytes:
        return b"event: %b\ndata: %b\n\n" % (kind.encode(), dumps({"type": kind, **fields}))

    message: Json = {"id": "msg_bench", "type": "message", "role": "assistant", "model": "bench"}
    message |= {"content": [], "stop_reason": None, "stop_sequence": None}
    message["usage"] = {"input_tokens": 1000, "output_tokens": 1}
    yield event("message_start", message=message)
    yield event("content_block_start", index=0, content_block={"type": "text", "text": ""})
    for index in range(script.deltas):
        delta = {"type": "text_delta", "text": script.text(index)}
        yield event("content_block_delta", index=0, delta=delta)
    yield event("content_block_stop", index=0)
    stop = {"stop_reason": "end_turn", "stop_sequence": None}
    yield event("message_delta", delta=stop, usage={"output_tokens": script.deltas})
    yield event("message_stop")


def chat_events(script: Script) -> Iterator[bytes]:
    """The scripted reply as Chat Completions server-sent events."""
    head = {"id": "chatcmpl-b", "object": "chat.completion.chunk", "created": 1, "model": "bench"}

    def event(delta: Json, finish: str | None = None) -> bytes:
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return b"data: %b\n\n" % dumps({**head, "choices": [choice]})

    yield event({"role": "assistant", "content": ""})
    for index in range(script.deltas):
        yield event({"content": script.text(index)})
    yield event({}, "stop")
    usage = {"prompt_tokens": 1000, "completion_tokens": script.deltas}
    usage["total_tokens"] = sum(usage.values())
    yield b"data: %b\n\n" % dumps({**head, "choices": [], "usage": usage})
    yield b"data: [DONE]\n\n"


class MockHandler(BaseHTTPRequestHandler):
    """Streams the scripted reply without parsing the request. ``GET /last`` returns the request."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    last_body = b""

    def log_message(self, format: str, *args: object) -> None:
        """Stay quiet."""

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        models = dumps({"object": "list", "data": [{"id": "bench", "object": "model"}]})
        body = MockHandler.last_body if self.path == "/last" else models
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self) -> None:
        body = self.read_body()
        route = urlsplit(self.path).path
        if not route.endswith(("/messages", "/chat/completions")):
            self.send_error(404)
            return
        MockHandler.last_body = body
        script = Script.find(body)
        events = (anthropic_events if route.endswith("/messages") else chat_events)(script)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        if script.style == "awkward":  # cut inside characters and inside event separators
            events = (e[at : at + 3] for e in events for at in range(0, len(e), 3))
        if not script.gap_us:
            self.wfile.write(b"".join(map(_chunk, events)) + _chunk(b""))
            return
        for event in events:
            self.wfile.write(_chunk(event))
            time.sleep(script.gap_us / 1e6)
        self.wfile.write(_chunk(b""))

    def read_body(self) -> bytes:
        if "chunked" not in self.headers.get("Transfer-Encoding", "").lower():
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        parts = []
        while size := int(self.rfile.readline().split(b";")[0], 16):
            parts.append(self.rfile.read(size))
            self.rfile.readline()
        self.rfile.readline()
        return b"".join(parts)


class MockServer(ThreadingHTTPServer):
    request_queue_size = 256


@contextlib.contextmanager
def mock_upstream() -> Iterator[int]:
    """Run the mock in a child process and give its port."""
    with subprocess.Popen([sys.executable, __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        yield int(child.stdout.readline())


if __name__ == "__main__":
    with MockServer((LOOPBACK, 0), MockHandler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        print(server.server_port, flush=True)
        sys.stdin.read()  # Until the parent closes it.
