"""Connections to an upstream over real sockets: kept, closed, dead and merely slow."""

import asyncio
import contextlib
import ctypes
import gzip
import platform
import socket
import struct
import time
from types import SimpleNamespace

import httpx
import pytest
import uvloop

from tests.harness.programs import PATIENCE_SECONDS
from transport.host import connections, http

HEAD = b"HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\n"


class Upstream:
    """A server that the test plays by hand, one socket call at a time."""

    def __init__(self, clients, listener):
        self.clients, self.listener, self.loop = clients, listener, asyncio.get_running_loop()
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self.peers = []

    def post(self, size=10):
        async def whole():
            return await (await self.clients.post(self.url, {}, bytes(size) + b"END")).aread()

        return asyncio.create_task(whole())

    async def accept(self):
        self.peers.append((await self.loop.sock_accept(self.listener))[0])

    async def read_request(self, end=b"END"):
        tail = b""
        while not tail.endswith(end):
            data = await self.loop.sock_recv(self.peers[-1], 1 << 20)
            assert data, "the connection was cut"
            tail = tail[-4:] + data

    async def answer(self, request):
        await self.read_request()
        self.peers[-1].send(HEAD + b"ok")
        assert await request == b"ok"

    async def serve_on_a_new_connection(self):
        request = self.post()
        await self.accept()
        await self.answer(request)

    def drop_packets(self):
        """Have Linux discard all that comes for the connection, by a filter whose one instruction is "return 0"."""
        program, attach_filter = ctypes.create_string_buffer(struct.pack("HBBI", 6, 0, 0, 0)), 26
        self.peers[-1].setsockopt(socket.SOL_SOCKET, attach_filter, struct.pack("HP", 1, ctypes.addressof(program)))


def play(*scenes):
    """Run the scenes at once, each with its own upstream, on the server's event loop."""

    async def run(scene):
        clients = http.Clients()
        with socket.create_server(("127.0.0.1", 0)) as listener:
            listener.setblocking(False)
            upstream = Upstream(clients, listener)
            try:
                await scene(upstream)
            finally:
                await clients.close()
                for peer in upstream.peers:
                    peer.close()

    async def run_all():
        async with asyncio.timeout(PATIENCE_SECONDS):
            await asyncio.gather(*map(run, scenes))

    uvloop.run(run_all())


@pytest.fixture(autouse=True)
def kept_as_with_tls(monkeypatch):
    monkeypatch.setattr(http, "KEEP_PLAIN_SECONDS", connections.KEEP_TLS_SECONDS)


@pytest.mark.skipif(platform.system() != "Linux", reason="only Linux can filter one socket's packets")
def test_a_dead_connection_fails_and_a_slow_provider_is_never_cut(monkeypatch):
    monkeypatch.setattr(connections, "DEAD_SECONDS", 6)  # The least that gives whole seconds between probes.

    async def dead_in_the_answer(upstream):
        request = upstream.post()
        await upstream.accept()
        await upstream.read_request()
        upstream.drop_packets()
        with pytest.raises(http.NETWORK_ERRORS):
            await request

    async def dead_while_kept(upstream):
        await upstream.serve_on_a_new_connection()
        upstream.drop_packets()
        with pytest.raises(http.NETWORK_ERRORS):
            await upstream.post()

    async def slow(upstream, size):
        request = upstream.post(size)
        await upstream.accept()
        await asyncio.sleep(9)
        await upstream.answer(request)

    play(dead_in_the_answer, dead_while_kept, lambda thinking: slow(thinking, 10), lambda full: slow(full, 20_000_000))


def test_a_kept_connection_that_was_just_closed_does_not_fail_the_next_request():
    async def scene(upstream):
        await upstream.serve_on_a_new_connection()
        accepting = asyncio.create_task(upstream.accept())
        upstream.peers[-1].shutdown(socket.SHUT_RDWR)  # The event loop gets no turn to see this.

        async def answer():
            await accepting
            await upstream.read_request()
            upstream.peers[-1].send(HEAD + b"ok")

        answering = asyncio.create_task(answer())
        assert await (await upstream.clients.post(upstream.url, {}, b"END")).aread() == b"ok"
        await answering

    play(scene)


def test_a_request_that_went_out_on_a_kept_connection_is_never_sent_again():
    async def scene(upstream):
        await upstream.serve_on_a_new_connection()
        request = upstream.post()
        await upstream.read_request()
        upstream.peers[-1].shutdown(socket.SHUT_RDWR)
        with pytest.raises(http.NETWORK_ERRORS):
            await request
        with pytest.raises(BlockingIOError):
            upstream.listener.accept()

    play(scene)


def test_a_connection_from_before_a_sleep_is_not_used(monkeypatch):
    async def scene(upstream):
        await upstream.serve_on_a_new_connection()
        await upstream.answer(upstream.post())
        later = SimpleNamespace(time=lambda: time.time() + 60, monotonic=time.monotonic)
        monkeypatch.setattr(connections, "time", later)
        await upstream.serve_on_a_new_connection()

    play(scene)


@pytest.mark.parametrize("size", [1000, 1001])
def test_a_fetch_is_limited_by_its_expanded_size(size):
    async def scene(upstream):
        fetching, body = upstream.clients.fetch("GET", upstream.url, max_bytes=1000), gzip.compress(bytes(size))
        request = asyncio.create_task(fetching)
        await upstream.accept()
        await upstream.read_request(b"\r\n\r\n")
        upstream.peers[-1].send(b"HTTP/1.1 200 OK\r\ncontent-encoding: gzip\r\ncontent-length: %d\r\n\r\n" % len(body))
        upstream.peers[-1].send(body)
        with pytest.raises(httpx.ReadError) if size > 1000 else contextlib.nullcontext():
            assert (await request).content == bytes(size)

    play(scene)


@pytest.mark.parametrize("host", ["127.0.0.01", "127.0.0.256", "127.1", "a..invalid", "xn--.invalid"])
def test_a_host_that_cannot_be_used_is_named(host):
    async def scene(upstream):
        with pytest.raises(http.NETWORK_ERRORS) as raised:
            await upstream.clients.post(upstream.url.replace("127.0.0.1", host), {}, b"")
        assert "no valid host" in http.obstacle("api", raised.value).message

    play(scene)
