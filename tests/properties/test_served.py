"""Requests through the server's own code, ledger and telemetry. Only the sockets and processes are left out."""

import asyncio
import contextlib
import itertools
import json
import re
import sqlite3
import threading

from hypothesis import given
from hypothesis import strategies as st

from server.web import inference
from server.web.connection import Connection
from tests.harness.items import result_of, user
from tests.harness.trip import events_in, messages_in
from tests.properties.answers import TOOLS, Answer, Use, any_answers, troubles
from tests.properties.conversations import texts
from tests.properties.damage import damaged, damaged_frames, json_in
from tests.properties.http_upstreams import HttpUpstream
from tests.properties.routes import CONFIGURATION, HEADERS, body_of, on_routes
from tests.standins.script import Call, Say, Stop, Think, Trouble
from translate.callers.admission import Load
from translate.callers.responses.caller import ResponsesCaller
from translate.core.failures import Code
from translate.upstreams.sessions import refusals
from transport.drivers import Upstreams
from transport.host.home import Home
from transport.registry import Registry

answers = any_answers(TOOLS)
serial_numbers = itertools.count()

# Sets of the fields in which an error names its kind. The group is what precedes the value.
CODES = [
    rb"(^$)",
    rb'("(?:code|errorCode|api_error_type)": )(?:"\w*"|\d+|null)',
    rb'("(?:type|status|errorType|error|subtype)": )"(?:\w+_?[eE]rror|[A-Z_]+|query|unknown|success)"',
]


class Server(Upstreams):
    """It is its own driver. `speak` is given the upstream's request, and returns its status and frames."""

    def __init__(self, folder):
        (folder / "gateway.toml").write_text(CONFIGURATION)
        super().__init__(Home(folder, folder))
        self.registry = Registry(self)
        self.runner = asyncio.Runner()

    def driver(self, provider):
        return self

    async def discover(self, provider_id, provider, *, may_refresh):
        """List nothing. A local server is asked for its models again after a turn or an overflow."""
        return {}

    async def run(self, provider, sink):
        translation = sink.translation
        upstream = self._variant.upstream(translation, self._variant.flavour, self._token)
        status, frames = self._speak(upstream)
        if isinstance(upstream, HttpUpstream):
            translation.receive_head(status, {})
            receive, messages = translation.receive_data, frames
        else:
            receive, messages = translation.listen(upstream.new_reader()), messages_in(upstream.new_framing(), frames)
        for message in messages:
            receive(message)
            await sink.flush()
            if translation.ended:
                return
        if not isinstance(upstream, HttpUpstream):
            raise refusals.died("scripted")
        translation.receive_end()

    def post(self, variant, body, speak, token="the-token", caller=ResponsesCaller):
        """Return the status, headers and body of the response."""
        self._variant, self._speak, self._token = variant, speak, token
        incoming, sent = asyncio.Queue(), []
        incoming.put_nowait({"type": "http.request", "body": body})

        async def send(message):
            sent.append(message)

        scope = {"headers": [(name.encode(), value.encode()) for name, value in HEADERS.items()]}
        connection = Connection(scope, incoming.get, send)
        self.runner.run(inference.serve(caller(HEADERS), connection, self.registry, self, Load()))
        return sent[0]["status"], sent[0]["headers"], b"".join(message["body"] for message in sent[1:])

    def records(self):
        written = threading.Event()
        self.recorder.later(written.set)
        assert written.wait(60)
        with contextlib.closing(sqlite3.connect(self.home.ledger_file)) as ledger:
            rows = [ledger.execute(f"SELECT * FROM {table}").fetchall() for table in ("requests", "threads")]
        return f"{rows} {self.home.telemetry_file.read_text()}"


def saying(answer):
    return lambda upstream: (200, upstream.frames(answer.script(upstream.offered()), 1))


def without_ids_and_times(response):
    text = json.dumps(response | {"created_at": None, "completed_at": None})
    return text.replace(response["id"].removeprefix("resp_"), "ID")


@on_routes()
@given(data=st.data())
def test_streamed_and_whole_answers_agree(server, variants, data):
    variant, speak = data.draw(st.sampled_from(variants)), saying(data.draw(answers))
    request = {"input": "Go", "tools": TOOLS, "reasoning": {"summary": "auto"}}

    _, _, stream = server.post(variant, body_of(variant, request | {"stream": True}), speak)
    status, _, body = server.post(variant, body_of(variant, request), speak)

    streamed, whole = events_in(stream)[-1]["response"], json.loads(body)
    if error := streamed["error"]:
        code = Code(error["type"])
        assert code is not Code.INTERNAL_ERROR
        assert (status, whole["error"]["code"], whole["error"]["message"]) == (code.status, code, error["message"])
    else:
        assert (status, without_ids_and_times(whole)) == (200, without_ids_and_times(streamed))


@on_routes()
@given(data=st.data())
def test_a_planted_marker_reaches_no_message_log_or_ledger(server, caplog, variants, data):
    variant, marker = data.draw(st.sampled_from(variants)), f"secret{next(serial_numbers)}marker"
    call = {"type": "function_call", "call_id": marker, "name": "get_weather", "arguments": marker}
    history = [{"role": "developer", "content": marker}, user(marker), call, result_of(call, marker), user(marker)]
    tools = [tool | {"description": f"{tool['description']} {marker}"} for tool in TOOLS]
    request = {"instructions": marker, "input": history, "tools": tools, "stream": data.draw(st.booleans())}
    is_damaged = data.draw(st.sampled_from([False, False, False, True]))
    body = body_of(variant, request)
    body = data.draw(damaged(json.loads(body), moves=False)) if is_damaged else body

    _, headers, answer = server.post(variant, body, leaking(data, marker, may_call=not is_damaged), token=marker)

    response = events_in(answer)[-1]["response"] if answer.startswith(b"event:") else json.loads(answer)
    # The marker is also the key, so it is masked where the provider's words are quoted.
    assert marker not in f"{response['error']} {headers} {caplog.text}"
    records = server.records()
    assert "request_" in records and marker not in records
    assert "fault" not in caplog.text


def leaking(data, marker, *, may_call):
    """Return an upstream that has the marker in its answer, in its error's prose, and in the place of some codes."""
    prose = data.draw(texts) + marker
    steps = [Think(marker), Say(marker), *([Use(0, marker, [marker]), Use(1, marker, [])] if may_call else [])]
    bad_call = Call(marker, raw_arguments=marker, id=marker, declared=False)
    said = data.draw(st.lists(st.sampled_from(steps), max_size=2))
    ending = data.draw(troubles(st.just(prose)) | st.sampled_from([bad_call, Say(marker)]))
    answer = Answer([*said, ending], data.draw(st.sampled_from([Stop.FINISHED, marker])))
    codes = data.draw(st.sampled_from(CODES))
    how = data.draw(st.sampled_from(["in the stream", "damaged", "by status"]))

    def planted(text):
        return re.sub(codes, rb'\1"%b"' % marker.encode(), text)

    def speak(upstream):
        if how == "by status" and isinstance(upstream, HttpUpstream):
            error = upstream.error(data.draw(st.sampled_from(Trouble)), prose)
            return error.status, [planted(json.dumps(error.body).encode())]
        _, frames = saying(answer)(upstream)
        frames = [upstream.framed(planted(found)) if (found := json_in(frame)) else frame for frame in frames]
        return 200, data.draw(damaged_frames(frames, upstream)) if how == "damaged" else frames

    return speak
