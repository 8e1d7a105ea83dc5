"""Measure what the gateway adds to a warm tool round of a live Copilot session.

    .venv/bin/python -m tools.bench.live_copilot [--pairs N] [--npm]

Both contenders drive the real CLI against the same stand-in, with the same session settings and history.
"""

import argparse
import contextlib
import itertools
import json
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

from tests.harness.copilot import CopilotCli, native_runtime, npm_launcher
from tests.harness.gateway import Gateway
from tests.harness.programs import clean_environment, kill_group
from tests.standins.copilot import GPT, CopilotStandIn
from tests.standins.script import Call, Reply
from tools.bench import rounds
from translate.core.config import CopilotSubscription
from translate.upstreams.copilot import handshake, launch, prompt, rpc
from translate.upstreams.sessions.continuation import seed

TARGET_MILLISECONDS = 5
MODEL = f"copilot/{GPT}"


class BareSession:
    """The least that a host can do. It parses only the messages that it waits for."""

    def __init__(self, cli, folder, first_request):
        env = clean_environment(folder / "home", "") | cli.env
        command = [cli.command, *launch.arguments(str(folder / "logs"))]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._process = subprocess.Popen(command, env=env, cwd=folder, start_new_session=True, **pipes)
        self._folder = folder
        self._id = str(uuid.uuid4())
        self._numbers = itertools.count(1)
        self._prepared = rounds.session_request(first_request, CopilotSubscription(), {})
        self._next_input = None

    def open(self):
        opening = launch.open_session(self._prepared, self._id, str(self._folder / "config"), str(self._folder))
        for request in (handshake.CONNECT, *opening):
            number = self._send(request)
            while (reply := json.loads(self._read())).get("id") != number:
                pass
            if "error" in reply:
                raise RuntimeError(f"{request.method} failed: {reply['error']}")
        ((self._next_input,),) = prompt.delivery(self._prepared, seed(self._prepared), self._id, {}).stages

    def tool_round(self):
        """Time the CLI from its input to the next call that it asks the host to run."""
        start = time.perf_counter()
        self._send(self._next_input)
        while b'"external_tool.requested"' not in (message := self._read()):
            if b'"session.idle"' in message:
                raise RuntimeError("the turn ended without a call")
        seconds = time.perf_counter() - start
        answer = {
            "sessionId": self._id,
            "requestId": json.loads(message)["params"]["event"]["data"]["requestId"],
            "result": {"textResultForLlm": rounds.TOOL_RESULT, "resultType": "success"},
        }
        self._next_input = rpc.Request("session.tools.handlePendingToolCall", answer)
        return seconds

    def close(self):
        kill_group(self._process)

    def _send(self, request):
        number = next(self._numbers)
        self._process.stdin.write(rpc.encode(number, request))
        self._process.stdin.flush()
        return number

    def _read(self):
        output = self._process.stdout
        header, _ = output.readline(), output.readline()
        return output.read(int(header.partition(b":")[2]))


def measure(folder, program, pairs):
    with contextlib.ExitStack() as stack:
        service = stack.enter_context(CopilotStandIn())
        service.always(Reply(Call(rounds.TOOLS[0]["name"], {"cmd": "cat main.py"})))
        cli = CopilotCli(service, folder, program=program)
        gateway = stack.enter_context(Gateway(folder / "gateway", {"providers": {"copilot": cli.provider()}})).start()
        thread = rounds.GatewayThread(gateway, MODEL)
        bare = stack.enter_context(contextlib.closing(BareSession(cli, folder, thread.encode())))
        bare.open()
        comparison = rounds.compare(bare.tool_round, thread.tool_round, pairs=pairs, warm_up=5)
        if service.initiators.count("user") != 2:
            raise RuntimeError("a session started over, so these rounds were not all warm")
        return comparison


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--pairs", type=int, default=60)
    parser.add_argument("--npm", action="store_true", help="run the `copilot` command instead of its native runtime")
    options = parser.parse_args()
    rounds.describe_machine()
    with tempfile.TemporaryDirectory() as folder:
        comparison = measure(Path(folder), npm_launcher if options.npm else native_runtime, options.pairs)
    comparison.report("A warm live tool round", TARGET_MILLISECONDS)


if __name__ == "__main__":
    main()
