"""A gateway with its CLI and stand-in, and a thread that talks to it as Codex does."""

import json
import uuid
from dataclasses import dataclass, replace

from tests.harness.claude import ClaudeCli
from tests.harness.gateway import Gateway
from tests.harness.items import WEATHER, result_of, user
from tests.harness.programs import eventually
from tests.standins.claude_plan import OPUS, ClaudePlanStandIn, process_of
from tests.standins.script import Call, Reply

SECRET = "private upstream wording"


def weather(city="Oslo"):
    return Call("get_weather", {"city": city})


@dataclass
class Site:
    gateway: Gateway
    cli: ClaudeCli
    plan: ClaudePlanStandIn
    earlier: frozenset = frozenset()

    def from_now_on(self):
        """Return a view that overlooks the processes and folders of earlier tests."""
        return replace(self, earlier=frozenset([*self.cli.started(), *self.folders()]))

    def thread(self, provider="live", model=OPUS, **fields):
        return Thread(self, f"{provider}/{model}", **fields)

    def finished_thread(self, provider="live", **fields):
        """Return a thread whose first question is answered."""
        thread = self.thread(provider, **fields)
        self.plan.queue("The first answer.")
        assert thread.say("The first question.").text == "The first answer."
        return thread

    def waiting_thread(self, provider="live", **fields):
        """Return a thread that owes the result of one call."""
        thread = self.thread(provider, **fields)
        self.plan.queue(Reply(weather()))
        assert len(thread.say("The first question.").output) == len(thread.open_calls) == 1
        return thread

    def processes_seen(self):
        """Number the CLI process behind each upstream request, from 1."""
        seen = [process_of(request) for request in self.plan.requests]
        distinct = list(dict.fromkeys(seen))
        return [distinct.index(process) + 1 for process in seen]

    def newest_process(self):
        return self.cli.started()[-1]

    def wait_for_exit(self, pid):
        eventually(lambda: pid not in self.cli.running(), f"CLI process {pid} to end")

    def folders(self):
        return [
            path for path in (self.gateway.home / "sessions").glob("*") if path.is_dir() and path not in self.earlier
        ]

    def wait_until_nothing_is_left(self):
        eventually(lambda: not self.cli.running().keys() - self.earlier, "every CLI process to end")
        eventually(lambda: not self.folders(), "every session folder to go")
        eventually(lambda: not self.cli.listed() - self.earlier, "the CLI's own list of its processes to empty")

    def start_reasons(self, thread_id, count):
        """Return why each of a thread's sessions began, once `count` are on record."""

        def reasons():
            records = self.gateway.telemetry("session_started")
            return [record["reason"] for record in records if record.get("thread_id") == thread_id]

        eventually(lambda: len(reasons()) >= count, f"{count} sessions on record")
        return reasons()


class Thread:
    """Sends the whole history each time and keeps the finished items. `fields` join every request's body."""

    def __init__(self, site, model, **fields):
        self.id = str(uuid.uuid4())
        self.history = []
        self.fields = {"model": model, "tools": [WEATHER], "instructions": "Be brief.", **fields}
        self.metadata = {"thread_id": self.id, "request_kind": "turn", "thread_source": "user", "window_number": 0}
        self._site = site

    def say(self, *parts, **fields):
        return self.send(user(*parts), **fields)

    def answer(self, *outputs, then=(), **fields):
        """Give each open call its output, with the items in `then` after them."""
        results = [result_of(call, output) for call, output in zip(self.open_calls, outputs, strict=True)]
        return self.send(*results, *then, **fields)

    def send(self, *items, **fields):
        with self.open(*items, **fields) as stream:
            return self.finish(stream)

    def open(self, *items, **fields):
        self.history += items
        body = {"input": self.history, "headers": self.headers(), **self.fields, **fields}
        return self._site.gateway.client.open(**body)

    def finish(self, stream):
        self.history += stream.finish().response["output"]
        return stream

    def headers(self, **metadata):
        metadata = self.metadata | metadata
        window = f"{self.id}:{metadata['window_number']}"
        return {"thread-id": self.id, "x-codex-window-id": window, "x-codex-turn-metadata": json.dumps(metadata)}

    @property
    def open_calls(self):
        answered = {item["call_id"] for item in self.history if item["type"].endswith("_call_output")}
        return [item for item in self.history if item["type"].endswith("_call") and item["call_id"] not in answered]

    def assert_sessions_began(self, *reasons):
        assert self._site.start_reasons(self.id, len(reasons)) == list(reasons)


def assert_final(stream, code):
    """Codex stops on these two codes, and on no other that carries a message."""
    for_codex = "context_length_exceeded" if code == "context_length_exceeded" else "invalid_prompt"
    assert (stream.error["type"], stream.error["code"]) == (code, for_codex), stream.error


def assert_retryable(stream, code):
    assert (stream.error["type"], stream.error["code"]) == (code, code), stream.error
