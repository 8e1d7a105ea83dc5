"""`codex app-server`, the JSON-RPC interface through which editors and the desktop app drive Codex."""

import contextlib
import itertools
import json
import subprocess
import threading
from dataclasses import dataclass

from tests.harness.programs import PATIENCE_SECONDS, kill_group


class AppServer:
    """Takes a process with three text pipes, and ends it on leaving the `with` block."""

    def __init__(self, process, workspace):
        self.messages = []
        self._process = process
        self._workspace = workspace
        self._ids = itertools.count(1)
        self._news = threading.Condition()
        self._ended = False
        self._stderr = []
        threading.Thread(target=self._read, daemon=True).start()
        threading.Thread(target=self._stderr.extend, args=(process.stderr,), daemon=True).start()

    def __enter__(self):
        try:
            client = {"name": "tests", "version": "1"}
            self.call("initialize", clientInfo=client, capabilities={"experimentalApi": True})
            self._send({"method": "initialized"})
        except BaseException:
            kill_group(self._process)
            raise
        return self

    def __exit__(self, *_):
        with contextlib.suppress(BrokenPipeError, subprocess.TimeoutExpired):
            self._process.stdin.close()
            self._process.wait(5)
        kill_group(self._process)

    def call(self, method, **params):
        number = next(self._ids)
        self._send({"id": number, "method": method, "params": params})
        reply = self.wait_for(lambda message: message.get("id") == number and "method" not in message, method)
        assert "result" in reply, f"{method}: {reply}"
        return reply["result"]

    def models(self):
        """Return what the `/model` picker offers, by slug."""
        return {row["model"]: row for row in self.call("model/list", limit=1000)["data"]}

    def start_thread(self, model=None, **params):
        started = self.call("thread/start", model=model, cwd=str(self._workspace), **params)
        return Thread(self, started["thread"]["id"])

    def wait_for(self, matches, what, since=0):
        def found():
            return next(filter(matches, self.messages[since:]), None)

        with self._news:
            self._news.wait_for(lambda: found() or self._ended, PATIENCE_SECONDS)
            assert found(), f"no {what} from Codex: {self.messages[-3:]}\n{''.join(self._stderr[-20:])}"
            return found()

    def _send(self, message):
        print(json.dumps(message), file=self._process.stdin, flush=True)

    def _read(self):
        try:
            for line in self._process.stdout:
                with self._news:
                    self.messages.append(json.loads(line))
                    self._news.notify_all()
        finally:
            with self._news:
                self._ended = True
                self._news.notify_all()


class Thread:
    def __init__(self, server, thread_id):
        self.id = thread_id
        self._server = server
        self._turn_id = None
        self._turn_began_at = 0

    def turn(self, prompt, **params):
        """Run a turn to its end. `model=` and `effort=` switch the thread."""
        self.begin(prompt, **params)
        return self.finish()

    def begin(self, prompt, **params):
        self._turn_began_at = len(self._server.messages)
        self._turn_id = self._server.call("turn/start", threadId=self.id, input=_text(prompt), **params)["turn"]["id"]

    def wait_for(self, method):
        """Return the parameters of this turn's first such notification."""

        def matches(message):
            return message.get("method") == method and message["params"].get("threadId") == self.id

        return self._server.wait_for(matches, method, self._turn_began_at)["params"]

    def finish(self):
        ended = self.wait_for("turn/completed")["turn"]
        news = self._server.messages[self._turn_began_at :]
        completed = [message["params"] for message in news if message.get("method") == "item/completed"]
        items = [params["item"] for params in completed if params["threadId"] == self.id]
        return Turn(ended["status"], ended.get("error"), items)

    def interrupt(self):
        self._server.call("turn/interrupt", threadId=self.id, turnId=self._turn_id)
        return self.finish()

    def steer(self, prompt):
        self._server.call("turn/steer", threadId=self.id, expectedTurnId=self._turn_id, input=_text(prompt))

    def compact(self):
        self._turn_began_at = len(self._server.messages)
        self._server.call("thread/compact/start", threadId=self.id)
        return self.finish()


@dataclass
class Turn:
    status: str
    error: dict | None
    items: list

    @property
    def answer(self):
        assert self.status == "completed", self.error
        return [item["text"] for item in self.items if item["type"] == "agentMessage"][-1]

    @property
    def failure(self):
        assert self.status == "failed", self
        return self.error["message"]


def _text(prompt):
    return [{"type": "text", "text": prompt}]
