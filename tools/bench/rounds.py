"""What the benchmarks of the CLI routes share: a Codex-sized workload, a lean client, and paired timing.

A contender is a function that does one round and returns the seconds that count.
"""

import http.client
import json
import os
import platform
import statistics
import time
import uuid
from dataclasses import dataclass

from tests.harness.trip import Trip
from translate.core.config import Config
from translate.stages.route.index import ModelIndex

INSTRUCTIONS = "Work carefully, and explain what you changed. " * 520  # 24 KB, like Codex's own prompt
QUESTION = "Find the fault."
TOOL_RESULT = "a line of a source file, as a command prints it\n" * 40
TOOLS = [
    {
        "type": "function",
        "name": f"command_{number}",
        "description": "Run a command and return what it prints. " * 12,
        "parameters": {"type": "object", "properties": {"cmd": {"type": "string"}}, "required": ["cmd"]},
    }
    for number in range(21)
]


class GatewayThread:
    """One Codex thread. It reads the stream without parsing it, so that the client's own work hardly counts."""

    def __init__(self, gateway, model):
        self._port = gateway.port
        self._headers = {
            "authorization": f"Bearer {gateway.token}",
            "content-type": "application/json",
            "accept": "text/event-stream",
            "thread-id": str(uuid.uuid4()),
        }
        self._history = [{"type": "message", "role": "user", "content": QUESTION}]
        self._body = {"model": model, "instructions": INSTRUCTIONS, "tools": TOOLS, "stream": True}

    def tool_round(self):
        """Time a request from its connection to `response.completed`, and answer its calls in the history."""
        request = self.encode()
        start = time.perf_counter()
        self.send(request)
        completion = self.read_until("response.completed")
        seconds = time.perf_counter() - start
        self.hang_up()
        output = json.loads(completion)["response"]["output"]
        calls = [item["call_id"] for item in output if item["type"] == "function_call"]
        self._history += output
        self._history += [{"type": "function_call_output", "call_id": call, "output": TOOL_RESULT} for call in calls]
        return seconds

    def encode(self):
        return json.dumps(self._body | {"input": self._history}).encode()

    def send(self, request):
        """Like Codex, use a new connection for each request."""
        self._connection = http.client.HTTPConnection("127.0.0.1", self._port, timeout=60)
        self._connection.request("POST", "/v1/responses", request, self._headers)
        self._reply = self._connection.getresponse()

    def read_until(self, kind):
        """Return the data of the next event of this type, undecoded."""
        wanted, seen = f"event: {kind}\n".encode(), b""
        while line := self._reply.readline():
            if line == wanted:
                return self._reply.readline().removeprefix(b"data: ")
            seen += line
        raise RuntimeError(f"the stream ended without {kind}: {seen[-600:]}")

    def hang_up(self):
        self._reply.close()
        self._connection.close()


@dataclass
class Comparison:
    """Milliseconds, in pairs."""

    bare: list
    through_gateway: list

    @property
    def added(self):
        return [through - bare for bare, through in zip(self.bare, self.through_gateway, strict=True)]

    def report(self, title, target):
        added = statistics.median(self.added)
        low, _, high = statistics.quantiles(self.added, n=4)
        print(f"{title} (medians of {len(self.bare)} pairs)")
        print(f"  bare CLI             {statistics.median(self.bare):6.2f} ms")
        print(f"  through the gateway  {statistics.median(self.through_gateway):6.2f} ms")
        verdict = "met" if added <= target else "MISSED"
        print(
            f"  added                {added:6.2f} ms  (quartiles {low:.2f} to {high:.2f}; target {target}: {verdict})"
        )


def compare(bare, through_gateway, *, pairs, warm_up, pause=0.02):
    """Alternate the contenders, so that both meet the same load and the same length of history.

    The pause lets each finish its background work before the other is timed.
    """
    milliseconds = {bare: [], through_gateway: []}
    for _ in range(warm_up + pairs):
        for contender, timings in milliseconds.items():
            time.sleep(pause)
            timings.append(contender() * 1000)
    return Comparison(milliseconds[bare][warm_up:], milliseconds[through_gateway][warm_up:])


def describe_machine():
    system = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    print(f"{system}, Python {platform.python_version()}, load {os.getloadavg()[0]:.1f}")


def session_request(body, provider, headers):
    """Return what the gateway would give a CLI for this request, so that the bare CLI gets the same."""
    provider_id = json.loads(body)["model"].partition("/")[0]
    return Trip(ModelIndex(Config(providers={provider_id: provider}), {}), body, headers).render_session()
