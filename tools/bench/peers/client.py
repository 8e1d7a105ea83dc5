"""A client that times raw reads, and checks the reply afterwards."""

from __future__ import annotations

import bisect
import contextlib
import itertools
import json
import re
import socket
import time
from collections.abc import Iterator
from dataclasses import dataclass

from tools.bench.peers.mock import LOOPBACK, Json, Script
from tools.bench.peers.samples import Request

REQUEST_TIMEOUT_S = 90.0


class BenchError(Exception):
    """The gateway failed a request or changed its content."""


@dataclass(frozen=True)
class Endpoint:
    port: int
    path: str
    token: str = "bench"


@dataclass(frozen=True)
class Capture:
    """A raw response with the arrival time of each read, so that parsing is never timed."""

    started_ns: int
    reads: list[tuple[int, bytes]]


@dataclass(frozen=True)
class Reply:
    """A verified reply: each text delta with its arrival time."""

    started_ns: int
    deltas: list[tuple[int, str]]

    @property
    def first_delta_ms(self) -> float:
        return (self.deltas[0][0] - self.started_ns) / 1e6

    @property
    def last_delta_ms(self) -> float:
        return (self.deltas[-1][0] - self.started_ns) / 1e6


def post(endpoint: Endpoint, request: Request, script: Script) -> Capture:
    """Send one request on a new connection. The clock starts at its first byte."""
    parts = request.parts(script)
    head = (
        f"POST {endpoint.path} HTTP/1.1\r\nHost: {LOOPBACK}:{endpoint.port}\r\n"
        f"Authorization: Bearer {endpoint.token}\r\nContent-Type: application/json\r\n"
        "Accept: text/event-stream\r\nConnection: close\r\n"
        f"Content-Length: {sum(map(len, parts))}\r\n\r\n"
    ).encode()
    reads: list[tuple[int, bytes]] = []
    with socket.create_connection((LOOPBACK, endpoint.port), REQUEST_TIMEOUT_S) as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        time.sleep(0.002)  # let the server accept first, as on a kept-alive connection
        started = time.monotonic_ns()
        with contextlib.suppress(ConnectionError):  # an early refusal is read below
            for part in (head, *parts):
                connection.sendall(part)
        with contextlib.suppress(ConnectionResetError):  # verify() judges what did arrive
            while data := connection.recv(65536):
                reads.append((time.monotonic_ns(), data))
                if data.endswith(b"\r\n0\r\n\r\n"):
                    break
                if reads[-1][0] - started > REQUEST_TIMEOUT_S * 1e9:
                    raise BenchError(f"no end of reply after {REQUEST_TIMEOUT_S:.0f} s")
    return Capture(started, reads)


def _body_spans(raw: bytes) -> Iterator[tuple[int, int]]:
    """Where the body of a successful HTTP response lies, without its chunk framing."""
    at = raw.find(b"\r\n\r\n") + 4
    if raw[9:12] != b"200":
        raise BenchError(f"HTTP {raw[9:12].decode()}: {raw[at : at + 300]!r}")
    if not re.search(rb"(?i)transfer-encoding:\s*chunked", raw[:at]):
        yield at, len(raw)
        return
    while (end := raw.find(b"\r\n", at)) > at and (size := int(raw[at:end].split(b";")[0], 16)):
        yield end + 2, end + 2 + size
        at = end + size + 4


def sse_events(capture: Capture) -> Iterator[tuple[int, Json]]:
    """Each JSON event with the time at which its last byte arrived."""
    raw = b"".join(data for _, data in capture.reads)
    read_ends = list(itertools.accumulate(len(data) for _, data in capture.reads))
    pending = b""
    for start, end in _body_spans(raw):
        at = start - len(pending)
        *lines, pending = (pending + raw[start:end]).split(b"\n")
        for line in lines:
            at += len(line) + 1
            if line.startswith(b"data:") and line[5:].strip() != b"[DONE]":
                yield capture.reads[bisect.bisect_left(read_ends, at)][0], json.loads(line[5:])


def verify(capture: Capture, script: Script) -> Reply:
    """Check that the deltas and the finished items both spell the scripted text."""
    deltas: list[tuple[int, str]] = []
    finished: list[str] = []
    last: Json = {}
    for arrived, last in sse_events(capture):
        match last:
            case {"type": "response.output_text.delta", "delta": text} if text:
                deltas.append((arrived, text))
            case {"type": "content_block_delta", "delta": {"text": text}}:  # the floor
                deltas.append((arrived, text))
            case {"type": "response.output_item.done", "item": {"type": "message"} as item}:
                finished += [part.get("text", "") for part in item["content"]]
    if last.get("type") not in ("response.completed", "message_stop"):
        raise BenchError(f"the stream ended with {json.dumps(last)[:300]}")
    streamed = "".join(text for _, text in deltas)
    if not script.matches(streamed):
        raise BenchError(f"the streamed text differs: {len(streamed)} characters, {streamed[:80]!r}")
    if last["type"] == "response.completed" and "".join(finished) != streamed:
        raise BenchError("the text of response.output_item.done differs from the deltas")
    return Reply(capture.started_ns, deltas)
