"""A plain HTTP client of the gateway. Every stream that it reads to the end is held to the event grammar."""

import contextlib
import http.client
import json

import httpx

from tests.harness.grammar import check_stream
from tests.harness.programs import PATIENCE_SECONDS


class Client:
    """A request is `model`, `input`, any other body fields as keywords, and optional `headers`."""

    def __init__(self, origin, token):
        self.http = httpx.Client(
            base_url=origin,
            headers={"authorization": f"Bearer {token}"},
            timeout=PATIENCE_SECONDS,
            # A connection for each request, so none goes stale in a restart.
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=0),
            trust_env=False,
            verify=False,  # Plain HTTP needs no certificates, and loading them is slow.
        )

    def close(self):
        self.http.close()

    def post(self, model, input="Hello", *, headers=None, **fields):
        """Return the httpx response, whatever its status."""
        return self.post_bytes(json.dumps({"model": model, "input": input, **fields}).encode(), headers)

    def post_bytes(self, content, headers=None):
        headers = {"content-type": "application/json", **(headers or {})}
        return self.http.post("/v1/responses", content=content, headers=headers)

    def stream(self, model, input="Hello", **fields):
        """Return the Stream, read to its end."""
        with self.open(model, input, **fields) as stream:
            return stream.finish()

    @contextlib.contextmanager
    def open(self, model, input="Hello", *, headers=None, **fields):
        """Yield the Stream unread. Leaving the block hangs up."""
        body = {"model": model, "input": input, "stream": True, **fields}
        headers = {"accept": "text/event-stream", **(headers or {})}
        with self.http.stream("POST", "/v1/responses", json=body, headers=headers) as reply:
            assert reply.status_code == 200, f"{reply.status_code} {reply.read()}"
            assert reply.headers["content-type"].startswith("text/event-stream")
            yield Stream(reply)

    @contextlib.contextmanager
    def send(self, model, input="Hello", *, headers=None, **fields):
        """Yield the http.client connection without waiting for the response's head. Leaving the block hangs up."""
        body = json.dumps({"model": model, "input": input, **fields})
        headers = {"authorization": self.http.headers["authorization"], **(headers or {})}
        url = self.http.base_url
        with contextlib.closing(http.client.HTTPConnection(url.host, url.port, PATIENCE_SECONDS)) as connection:
            connection.request("POST", "/v1/responses", body, {"content-type": "application/json", **headers})
            yield connection

    def catalog(self):
        """Return Codex's rows by slug."""
        return {row["slug"]: row for row in self.http.get("/v1/models").raise_for_status().json()["models"]}


class Stream:
    def __init__(self, reply):
        self.headers = reply.headers
        self.events = []
        self._unread = _events(reply.iter_bytes())

    def read_until(self, kind):
        for event in self._unread:
            self.events.append(event)
            if event["type"] == kind:
                return event
        raise AssertionError(f"the stream ended without {kind}: {self.events[-1:]}")

    def finish(self):
        self.events += self._unread
        check_stream(self.events)
        return self

    @property
    def response(self):
        return self.events[-1]["response"]

    @property
    def error(self):
        assert self.response["status"] == "failed", self.response
        return self.response["error"]

    @property
    def output(self):
        assert self.response["status"] == "completed", self.response["error"]
        return self.response["output"]

    @property
    def text(self):
        return output_text(self.output)

    def items(self, kind):
        """Return the finished items of a type, also when the stream failed later."""
        return [item for item in self.response["output"] if item["type"] == kind]


def refusal(reply):
    """Return the status and the gateway's code of a plain HTTP error."""
    assert reply.is_error, reply.text
    return reply.status_code, reply.json()["error"]["code"]


def output_text(output):
    return "".join(part["text"] for item in output if item["type"] == "message" for part in item["content"])


def _events(chunks):
    pending = b""
    for chunk in chunks:
        *frames, pending = (pending + chunk).split(b"\n\n")
        for frame in frames:
            fields = dict(line.split(b": ", 1) for line in frame.split(b"\n") if not line.startswith(b":"))
            if fields and fields[b"data"] != b"[DONE]":
                event = json.loads(fields[b"data"])
                assert fields[b"event"].decode() == event["type"]
                yield event
    assert not pending, f"the stream ends inside an event: {pending[:200]}"
