"""Measure how much longer a new Copilot chat and its title take than a later turn.

    .venv/bin/python -m tools.bench.new_copilot_chat [--chats N] [--spares N]

The real `copilot` command answers from a stand-in. Each wait runs from the request to the end of its answer.
"""

import argparse
import json
import statistics
import tempfile
import time
import uuid
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.harness.copilot import CopilotCli, npm_launcher
from tests.harness.gateway import Gateway
from tests.harness.items import user
from tests.standins.copilot import GPT, CopilotStandIn
from tools.bench import rounds

TARGET_MILLISECONDS = 300
PAUSE_SECONDS = 3  # A person reads and types for longer than this between two chats.
LATER_TURN = "a later turn"


class Chat:
    def __init__(self, gateway, source="user"):
        self._client = gateway.client
        self._history = []
        metadata = {"request_kind": "turn", "thread_source": source}
        self._headers = {"thread-id": str(uuid.uuid4()), "x-codex-turn-metadata": json.dumps(metadata)}

    def turn(self):
        """Return the milliseconds that one more question takes."""
        self._history.append(user(rounds.QUESTION))
        fields = {"instructions": rounds.INSTRUCTIONS, "tools": rounds.TOOLS, "headers": self._headers}
        start = time.perf_counter()
        answer = self._client.stream(f"copilot/{GPT}", self._history, **fields)
        milliseconds = (time.perf_counter() - start) * 1000
        if answer.response["status"] != "completed":
            raise RuntimeError(f"the turn failed: {answer.error}")
        self._history += answer.output
        return milliseconds


def measure(gateway, chats):
    waits = defaultdict(list)
    Chat(gateway).turn()  # This puts the provider in use.
    for _ in range(chats):
        time.sleep(PAUSE_SECONDS)
        chat, title = Chat(gateway), Chat(gateway, "thread_title")
        with ThreadPoolExecutor() as threads:
            first_turn, title_turn = threads.map(Chat.turn, (chat, title))
        waits["a new chat, with its title"].append(first_turn)
        waits["that title"].append(title_turn)
        time.sleep(PAUSE_SECONDS)
        waits[LATER_TURN].append(chat.turn())
        waits["a new chat alone"].append(Chat(gateway).turn())
    return waits


def report(waits):
    later = statistics.median(waits.pop(LATER_TURN))
    print(f"  {LATER_TURN:28}{later:6.0f} ms")
    for name, timings in waits.items():
        added = statistics.median(timings) - later
        verdict = "met" if added <= TARGET_MILLISECONDS else "MISSED"
        spread = f"{min(timings) - later:.0f} to {max(timings) - later:.0f}"
        print(f"  {name:28}{added:+6.0f} ms  ({spread}; target {TARGET_MILLISECONDS}: {verdict})")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--chats", type=int, default=5)
    parser.add_argument("--spares", type=int, default=2, help="0 measures the wait with no CLI started ahead")
    options = parser.parse_args()
    rounds.describe_machine()
    with tempfile.TemporaryDirectory() as folder, CopilotStandIn() as service:
        service.always("Found it.")
        provider = CopilotCli(service, Path(folder), program=npm_launcher).provider(spares=options.spares)
        with Gateway(Path(folder, "gateway"), {"providers": {"copilot": provider}}) as gateway:
            waits = measure(gateway.start(), options.chats)
    print(f"Copilot with {options.spares} spare CLIs (medians of {options.chats})")
    report(waits)


if __name__ == "__main__":
    main()
