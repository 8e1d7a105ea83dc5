"""One request each, with one thing going wrong, and the ending that would be truthful."""

import contextlib
import errno
import itertools
import os
import re
import signal
import socket
import struct
import time

from tests.harness.client import output_text, refusal
from tests.harness.items import WEATHER
from tests.harness.programs import PATIENCE_SECONDS
from tests.standins.script import Call, Cut, Fail, HttpError, Raw, Reply, Stall, Stop, StreamError, Think, Trouble

HALF_A_CALL = Call("get_weather", raw_arguments='{"city": "Os')
UPSTREAM_FAULTS = {
    "reset": (Reply("Half", Cut()), "upstream_disconnected"),
    "reset after a call": (Reply(Call("get_weather", {"city": "Oslo"}), Cut()), "upstream_disconnected"),
    "early end": (Reply("Half", Cut(tidy=True)), "upstream_disconnected"),
    "garbage": (Reply("Half", Raw(b"data: {\xff\x00]\n\n"), "More"), "upstream_disconnected"),
    "half a call": (Reply(HALF_A_CALL, stop=Stop.OUTPUT_LIMIT), "output_truncated"),
    "error in the stream": (Reply("Half", StreamError()), "upstream_unavailable"),
    "error page": (HttpError(502, b"<html>\xff</html>"), "upstream_unavailable"),
    "throttle": (Fail(Trouble.THROTTLE), "rate_limit_exceeded"),
    "overflow": (Fail(Trouble.OVERFLOW), "context_length_exceeded"),
}
HISTORY = "An earlier remark. " * 1000  # Enough to show in memory if requests were kept.


class Trials:
    """Each public method is one trial. The prompt names the answer that the stand-in gives to it."""

    def __init__(self, gateway, standins):
        self._gateway = gateway
        self._client = gateway.client
        self._numbers = itertools.count()
        self._answers = {}
        for standin in standins.values():
            standin.always(lambda request: self._answers.pop(re.findall(r"trial-\d+", request.text)[-1]))

    def streamed_answer(self, model):
        name, prompt = self._script(lambda name: Reply(Think("Hm."), f"Answer to {name}."))
        assert self._client.stream(model, prompt).text == f"Answer to {name}."

    def plain_answer(self, model):
        name, prompt = self._script(lambda name: f"Answer to {name}.")
        assert output_text(self._client.post(model, prompt).json()["output"]) == f"Answer to {name}."

    def slow_reader(self, model):
        _, prompt = self._script(lambda _: Reply(*["Long. " * 2000] * 10))
        with self._client.open(model, prompt) as stream:
            for _ in range(10):
                stream.read_until("response.output_text.delta")
                time.sleep(0.01)
            assert stream.finish().text == "Long. " * 20_000

    def streamed_fault(self, model, fault):
        answer, code = UPSTREAM_FAULTS[fault]
        stream = self._client.stream(model, self._script(lambda _: answer)[1], tools=[WEATHER])
        assert stream.error["type"] == code
        assert stream.items("function_call") == []

    def plain_fault(self, model, fault):
        answer, code = UPSTREAM_FAULTS[fault]
        assert refusal(self._client.post(model, self._script(lambda _: answer)[1], tools=[WEATHER]))[1] == code

    def stall(self, model):
        """Needs a short `upstreamSilenceSeconds`."""
        _, prompt = self._script(lambda _: Reply("Half", Stall()))
        assert self._client.stream(model, prompt).error["type"] == "upstream_timeout"

    def hang_up(self, model):
        stall = Stall()
        with self._client.send(model, self._script(lambda _: Reply("Half", stall))[1], stream=True):
            stall.wait_until_reached()

    def killed_cli(self, model, find_processes):
        """Kills every CLI, so no other trial of a CLI may run beside it."""
        _, prompt = self._script(lambda _: Reply("Half", Stall()))
        with self._client.open(model, prompt) as stream:
            stream.read_until("response.output_text.delta")
            for pid in find_processes():
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            assert stream.finish().error["type"] in ("session_refused", "upstream_disconnected")

    def cli_without_a_disk(self, model):
        error = self._client.stream(model).error
        assert error["type"] == "session_refused" and os.strerror(errno.EFBIG) in error["message"], error

    def broken_json(self, _model):
        assert refusal(self._client.post_bytes(b'{"model": "\xff')) == (400, "invalid_request")

    def not_http(self, _model):
        with self._connect() as connection:
            connection.sendall(b"\x16\x03\x01\x02\x00 hello\r\n\r\n")
            assert connection.recv(12) == b"HTTP/1.1 400"

    def reset_while_sending(self, _model):
        head = f"POST /v1/responses HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer {self._gateway.token}\r\n"
        with self._connect() as connection:
            connection.sendall(f"{head}content-length: 999999\r\nexpect: 100-continue\r\n\r\n".encode())
            assert connection.recv(12) == b"HTTP/1.1 100"
            connection.sendall(HISTORY.encode())
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))

    def _connect(self):
        return socket.create_connection(("127.0.0.1", self._gateway.port), PATIENCE_SECONDS)

    def _script(self, answer_to):
        name = f"trial-{next(self._numbers)}"
        self._answers[name] = answer_to(name)
        return name, f"{HISTORY}{name}"
