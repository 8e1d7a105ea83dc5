"""Measure what the gateway adds to a warm live round of Claude Code, and to the end of a one-shot answer.

    .venv/bin/python -m tools.bench.live_claude [--pairs N]

Both contenders drive the real CLI against the same stand-in, with the same arguments, prompt and history.
"""

import argparse
import contextlib
import json
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

from tests.harness.claude import ClaudeCli
from tests.harness.gateway import Gateway
from tests.harness.programs import clean_environment, kill_group
from tests.standins.claude_plan import OPUS, ClaudePlanStandIn, process_of
from tests.standins.script import Call, Reply, Stall
from tools.bench import rounds
from translate.core.config import ClaudeSubscription
from translate.core.conversation import Result
from translate.upstreams.claude import handshake, launch, lines, prompt
from translate.upstreams.claude.tool_server import ToolServer
from translate.upstreams.sessions.continuation import seed

ROUND_TARGET_MILLISECONDS = 5
ENDING_TARGET_MILLISECONDS = 2
SETTLING_SECONDS = 0.15


class BareSession:
    """The least that a host can do. It parses only the CLI's requests."""

    def __init__(self, cli, folder, first_request, thread_id):
        provider = ClaudeSubscription()
        prepared = rounds.session_request(first_request, provider, {"thread-id": thread_id} if thread_id else {})
        (folder / "system-prompt").write_text(prepared.system)
        command = [cli.command, *launch.arguments(prepared, str(folder / "system-prompt"))]
        env = launch.environment(clean_environment(folder / "home", ""), provider, prepared)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._process = subprocess.Popen(command, env=env, cwd=folder, start_new_session=True, **pipes)
        self._tools = ToolServer(prepared.toolbox.functions)
        self._open_call = None
        question = lines.user(prompt.content(prepared, seed(prepared)), str(uuid.uuid4()))
        self._next_input = lines.control_request("start", handshake.INITIALIZE) + question

    def read_message(self):
        """Send the next input, and return at the `message_delta` that it leads to."""
        self._send(self._next_input)
        while b'"type":"message_delta"' not in self._read():
            pass

    def tool_round(self):
        start = time.perf_counter()
        self.read_message()
        seconds = time.perf_counter() - start
        while not self._tools.has_open_calls:
            self._read()
        self._next_input = self._tools.deliver([Result(self._open_call, (rounds.TOOL_RESULT,))])
        return seconds

    def close(self):
        kill_group(self._process)

    def _send(self, data):
        self._process.stdin.write(data)
        self._process.stdin.flush()

    def _read(self):
        line = self._process.stdout.readline()
        if not line or b'"type":"result"' in line:
            raise RuntimeError(f"the turn ended early: {line[:600]}")
        if b'"type":"control_request"' in line:
            asked = json.loads(line)
            meta = asked["request"]["message"].get("params", {}).get("_meta", {})
            self._open_call = meta.get("claudecode/toolUseId", self._open_call)
            self._send(self._tools.serve(lines.ControlRequest(asked["request_id"], asked["request"])))
        return line


class StartingGun(Stall):
    """Holds the `message_delta` back until the text has gone through, and notes when it leaves."""

    def arrive(self):
        time.sleep(SETTLING_SECONDS)
        self.release()
        self.fired_at = time.perf_counter()


def live_rounds(plan, cli, gateway, folder, pairs):
    plan.always(Reply(Call(rounds.TOOLS[0]["name"], {"cmd": "cat main.py"})))
    thread = rounds.GatewayThread(gateway, f"live/{OPUS}")
    with contextlib.closing(BareSession(cli, folder, thread.encode(), "a-thread")) as bare:
        comparison = rounds.compare(bare.tool_round, thread.tool_round, pairs=pairs, warm_up=5)
    if len(set(map(process_of, plan.requests))) != 2:
        raise RuntimeError("a session started over, so these rounds were not all warm")
    return comparison


def one_shot_endings(plan, cli, gateway, folder, pairs):
    """Both are timed from the moment at which the stand-in sends the `message_delta`."""
    gun = StartingGun()
    plan.always(Reply("The fault is in the second line.", gun))
    thread = rounds.GatewayThread(gateway, f"oneshot/{OPUS}")

    def bare():
        with contextlib.closing(BareSession(cli, folder, thread.encode(), None)) as session:
            session.read_message()
            return time.perf_counter() - gun.fired_at

    def through_gateway():
        thread.send(thread.encode())
        thread.read_until("response.completed")
        seconds = time.perf_counter() - gun.fired_at
        thread.hang_up()
        return seconds

    return rounds.compare(bare, through_gateway, pairs=pairs, warm_up=2, pause=SETTLING_SECONDS)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--pairs", type=int, default=40)
    pairs = parser.parse_args().pairs
    rounds.describe_machine()
    with tempfile.TemporaryDirectory() as name, ClaudePlanStandIn() as plan:
        folder = Path(name)
        cli = ClaudeCli(plan, folder)
        providers = {mode: cli.provider(mode=mode) for mode in ("live", "oneshot")}
        with Gateway(folder / "gateway", {"providers": providers}) as gateway:
            stage = plan, cli, gateway.start(), folder, pairs
            live_rounds(*stage).report("A warm live tool round", ROUND_TARGET_MILLISECONDS)
            one_shot_endings(*stage).report("From `message_delta` to a one-shot's end", ENDING_TARGET_MILLISECONDS)


if __name__ == "__main__":
    main()
