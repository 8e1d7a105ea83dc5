"""What the gateway adds to a tool round over TLS and a 100 ms round trip, after a pause.

    .venv/bin/python -m tools.bench.tls_wait [--pause SECONDS] [--pairs N]

The bare contender sends the gateway's own upstream request on a connection that is already open.
"""

import argparse
import contextlib
import http.client
import queue
import socket
import ssl
import statistics
import tempfile
import threading
import time
from pathlib import Path

from tests.end_to_end.test_provider_settings import serve_with_tls
from tests.harness.gateway import Gateway
from tests.harness.providers import CHAT_MODEL, CLAUDE_MODEL, anthropic_provider, chat_provider
from tests.standins.anthropic import AnthropicStandIn
from tests.standins.chat import ChatStandIn
from tests.standins.script import Call, Reply
from tools.bench import rounds

ROUND_TRIP_SECONDS = 0.1
TARGET_MILLISECONDS = 20
ROUTES = {CLAUDE_MODEL: (AnthropicStandIn, anthropic_provider), CHAT_MODEL: (ChatStandIn, chat_provider)}


def in_background(work, *arguments):
    threading.Thread(target=work, args=arguments, daemon=True).start()


class Relay:
    """A loopback port that delays each byte by half a round trip, and a new connection by TCP's handshake."""

    def __init__(self, far_port):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        in_background(self._accept, far_port)

    def _accept(self, far_port):
        while True:
            near, far = self._listener.accept()[0], socket.create_connection(("127.0.0.1", far_port))
            open_at = time.monotonic() + ROUND_TRIP_SECONDS
            for source, target in ((near, far), (far, near)):
                target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                on_the_way = queue.SimpleQueue()
                in_background(self._take, source, on_the_way, open_at)
                in_background(self._deliver, on_the_way, target)

    @staticmethod
    def _take(source, on_the_way, open_at):
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 20):
                on_the_way.put((max(time.monotonic(), open_at) + ROUND_TRIP_SECONDS / 2, data))
        on_the_way.put(None)

    @staticmethod
    def _deliver(on_the_way, target):
        with contextlib.suppress(OSError):
            for due, data in iter(on_the_way.get, None):
                time.sleep(max(0, due - time.monotonic()))
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)


class DistantProvider:
    """A stand-in that speaks TLS behind a relay, and answers each request with a tool call."""

    def __init__(self, standin, certificate):
        serve_with_tls(standin, certificate)
        relay = Relay(standin.port)
        standin.origin = f"https://127.0.0.1:{relay.port}"
        standin.always(Reply(Call("command_0", {"cmd": "ls"})))
        self._standin = standin
        context = ssl.create_default_context(cafile=certificate)
        self._connection = http.client.HTTPSConnection("127.0.0.1", relay.port, context=context)

    def repeat_last_request(self):
        request, path = self._standin.requests[-1], self._standin.base_path + self._standin.inference_path
        start = time.perf_counter()
        self._connection.request("POST", path, request.text.encode(), request.headers)
        response = self._connection.getresponse()
        response.read()
        assert response.status == 200, self._standin.refusals
        return time.perf_counter() - start


def measure(folder, pause, pairs):
    """Return each model's milliseconds, in pairs of through the gateway and bare."""
    with contextlib.ExitStack() as stack:
        contenders = {}
        for model, (kind, settings) in ROUTES.items():
            standin, name = stack.enter_context(kind()), model.partition("/")[0]
            provider = DistantProvider(standin, certificate := folder / f"{name}.pem")
            config = {"providers": {name: settings(standin, folder)}}
            gateway = stack.enter_context(Gateway(folder / name, config, env={"SSL_CERT_FILE": str(certificate)}))
            contenders[model] = rounds.GatewayThread(gateway.start(), model), provider
        timings = {model: [] for model in ROUTES}
        for wait in [0, *[pause] * pairs]:  # The first round opens the connections, and does not count.
            time.sleep(wait)
            for model, (thread, provider) in contenders.items():
                timings[model].append((thread.tool_round() * 1000, provider.repeat_last_request() * 1000))
    return {model: each[1:] for model, each in timings.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pause", type=float, default=6)
    parser.add_argument("--pairs", type=int, default=7)
    options = parser.parse_args()
    rounds.describe_machine()
    with tempfile.TemporaryDirectory() as folder:
        for model, timings in measure(Path(folder), options.pause, options.pairs).items():
            bare = statistics.median(bare for _, bare in timings)
            added = statistics.median(through - bare for through, bare in timings)
            verdict = "met" if added <= TARGET_MILLISECONDS else "MISSED"
            print(f"{model}, after {options.pause:g} s (medians of {len(timings)} pairs)")
            print(f"  bare {bare:.1f} ms, added {added:.1f} ms (target {TARGET_MILLISECONDS}: {verdict})")


if __name__ == "__main__":
    main()
