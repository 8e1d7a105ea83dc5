"""The watch over one request, on a clock that the test sets: heartbeats, silence and a caller that leaves."""

import asyncio
import contextlib
from types import SimpleNamespace

import pytest

from server.web import channel
from server.web.connection import Connection
from tests.harness.trip import Trip
from tests.transport.fake_sessions import SteppedLoop
from translate.core.config import AnthropicApi, Config
from translate.core.events import Finished, TextDelta
from translate.stages.route.index import ModelIndex

INDEX = ModelIndex(Config(providers={"api": AnthropicApi()}), {})


class Watch:
    """A streamed request under the default settings. Its upstream says what the test gives it, until None."""

    def __init__(self, loop):
        self.loop, self.sent = loop, b""
        self.caller_reads = asyncio.Event()
        self.caller_reads.set()
        self.from_caller, self.from_upstream = asyncio.Queue(), asyncio.Queue()
        self.translation = Trip(INDEX, b'{"model": "api/model", "input": "Go", "stream": true}').translation
        self._receive = self.translation.listen(SimpleNamespace(read=lambda event: [event]))
        connection = Connection({"headers": []}, self.from_caller.get, self._send)
        self.channel = channel.Channel(self.translation, connection)
        self.task = loop.create_task(self.channel.supervise(self._infer(), Config()))
        self.hear(TextDelta("Hello"))

    def at(self, seconds):
        """Stay awake until this time."""
        while self.loop.now + 1 < seconds:
            self.wake_at(self.loop.now + 1)
        return self.wake_at(seconds)

    def wake_at(self, seconds):
        self.loop.now = seconds
        while self.loop.turn():
            pass
        return self

    def hear(self, event):
        self.from_upstream.put_nowait(event)
        self.at(self.loop.now)

    def hang_up(self):
        self.from_caller.put_nowait({"type": "http.disconnect"})
        self.at(self.loop.now)

    @property
    def heartbeats(self):
        return self.sent.count(b"event: response.in_progress") - 1  # Every stream opens with one.

    async def _infer(self):
        while event := await self.from_upstream.get():
            self._receive(event)
            await self.channel.flush()

    async def _send(self, message):
        await self.caller_reads.wait()
        self.sent += message.get("body", b"")


@pytest.fixture
def watch(monkeypatch):
    with contextlib.closing(SteppedLoop()) as loop:
        monkeypatch.setattr(channel, "time", SimpleNamespace(monotonic=loop.time))
        watch = Watch(loop)
        yield watch
        watch.hear(None)


def test_a_heartbeat_goes_out_after_every_15_seconds_of_silence(watch):
    assert [watch.at(seconds).heartbeats for seconds in (14, 15, 29, 30)] == [0, 1, 1, 2]

    watch.at(40).hear(TextDelta("More"))

    assert [watch.at(seconds).heartbeats for seconds in (45, 54, 55)] == [2, 2, 3]


def test_ten_minutes_of_silence_count_from_the_upstreams_last_word(watch):
    watch.at(599).hear(TextDelta("More"))

    assert not watch.at(1198).translation.ended
    assert watch.at(1199).translation.failure.code == "upstream_timeout"


def test_a_sleep_is_not_the_upstreams_silence(watch):
    assert not watch.at(590).wake_at(5000).translation.ended
    assert not watch.at(5599).translation.ended
    assert watch.at(5600).translation.failure.code == "upstream_timeout"


def test_a_caller_that_pauses_reading_is_not_the_upstreams_silence(watch):
    watch.caller_reads.clear()
    watch.hear(TextDelta("More"))
    assert not watch.at(2000).translation.ended

    watch.caller_reads.set()
    assert not watch.at(2000).at(2599).translation.ended
    assert watch.at(2600).translation.failure.code == "upstream_timeout"


def test_a_hang_up_after_the_terminal_event_lets_the_driver_finish(watch):
    watch.hear(Finished())
    watch.hang_up()
    assert not watch.task.done()

    watch.hear(None)
    assert watch.task.result() is None
