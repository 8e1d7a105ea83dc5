"""Neither a caller nor an upstream can fill the server's memory."""

import gzip
import time
from concurrent.futures import ThreadPoolExecutor

import zstandard

from tests.faults.process import MIB, Watched
from tests.harness.client import refusal
from tests.harness.programs import eventually
from tests.harness.providers import CHAT_MODEL
from tests.standins.script import Reply, Stall

START = b'{"model": "%s", "input": ' % CHAT_MODEL.encode()
TOO_LARGE, UNREADABLE, BUSY = (413, "request_too_large"), (400, "invalid_request"), (503, "gateway_busy")


def hostile_bodies():
    """Each is its pieces, its headers and its refusal. Without a content-length it is sent in chunks."""
    spaces = [b" " * MIB]
    return [
        (spaces * 70, {"content-length": str(70 * MIB)}, TOO_LARGE),
        (spaces * 70, {}, TOO_LARGE),
        ([gzip.compress(b" " * 16 * MIB)] * 128, {"content-encoding": "gzip"}, TOO_LARGE),
        ([zstandard.compress(b" " * 16 * MIB)] * 128, {"content-encoding": "zstd"}, TOO_LARGE),
        ([START, b"[", *[b"{}," * MIB] * 10, b"{}]}"], {}, TOO_LARGE),
        ([START, *[b"[" * MIB] * 30], {}, TOO_LARGE),
        ([START, b'"Hi", "metadata": ', b'{"a":' * 500_000], {}, UNREADABLE),
    ]


def test_bodies_that_would_fill_memory_are_refused_alone_and_many_at_once(new_gateway, providers, chat):
    gateway = new_gateway({"providers": providers}).start()
    client, watched, bodies = gateway.client, Watched(gateway), hostile_bodies()
    chat.queue("Before.", "After.")
    assert client.stream(CHAT_MODEL).text == "Before."
    memory_at_start = watched.memory()

    def send(body):
        pieces, headers, _ = body
        return refusal(client.post_bytes(iter(pieces), headers))

    with watched.capped_memory(1024 * MIB), ThreadPoolExecutor(len(bodies) * 4) as pool:
        assert list(map(send, bodies)) == [expected for *_, expected in bodies]
        for body, answer in zip(bodies * 4, pool.map(send, bodies * 4), strict=True):
            assert answer in (body[-1], BUSY)
        assert client.stream(CHAT_MODEL).text == "After."

    assert watched.memory("VmHWM") < 512 * MIB
    assert watched.memory() < memory_at_start + 64 * MIB


def test_a_slow_reader_slows_its_upstream(new_gateway, providers, route):
    gateway = new_gateway({"providers": providers}).start()
    watched, end = Watched(gateway), Stall()
    route.standin.queue(Reply(*["x" * (MIB // 8)] * 8 * 48, end))
    read_at_start = watched.bytes_read()

    def has_stopped_reading():
        before = watched.bytes_read()
        time.sleep(0.3)
        return watched.bytes_read() == before

    with gateway.client.open(route.model) as stream:
        received = len(stream.read_until("response.output_text.delta")["delta"])
        eventually(has_stopped_reading, "the gateway to wait for its reader")
        assert watched.bytes_read() - read_at_start < 24 * MIB  # The sockets' own buffers hold some.
        while received < 48 * MIB:
            received += len(stream.read_until("response.output_text.delta")["delta"])
        end.wait_until_reached()
