"""A request's trip through a `Translation`, with bytes in place of the sockets and pipes that the server has."""

import json

from msgspec.structs import replace

from tests.harness.grammar import check_stream
from tests.harness.messages_grammar import message_in
from translate.callers.messages.caller import MessagesCaller
from translate.callers.responses.caller import ResponsesCaller
from translate.pipeline import Output, Translation
from translate.upstreams.sessions import refusals

NOW = 1_800_000_000


class Trip:
    """Each step collects what is ready for the caller, and does nothing else once the answer has ended."""

    def __init__(self, index, body, headers=None, *, overflows=None, plan_limits=None, threads=None):
        self.translation = Translation(self.caller(headers or {}, overflows), "0", lambda: NOW)
        self.output = Output(b"", is_last=False)
        self.step(self.translation.receive_request, body)
        self.step(self.translation.prepare, index, plan_limits, threads)

    def caller(self, headers, overflows):
        return ResponsesCaller(headers, overflows)

    def step(self, action, *arguments):
        result = None
        if not self.translation.ended:
            with self.translation.catching():
                result = action(*arguments)
        self.flush()
        return result

    def flush(self):
        if more := self.translation.take_output():
            assert not self.output.is_last and bool(more.head) != bool(self.output.head)
            self.output = replace(more, data=self.output.data + more.data, head=more.head or self.output.head)

    def render_http(self, access_to):
        return self.step(lambda: self.translation.render_http(access_to(self.translation.turn.target.provider)))

    def render_session(self):
        return self.step(self.translation.render_session)

    def answer_http(self, chunks, status=200, headers=None):
        self.step(self.translation.receive_head, status, headers or {})
        for chunk in chunks:
            self.step(self.translation.receive_data, chunk)
        self.step(self.translation.receive_end)

    def answer_cli(self, program, reader, messages):
        """Return the last message that was read. `messages` is an iterator, which keeps those after the end."""
        receive, last = self.translation.listen(reader), None

        def read_on():
            nonlocal last
            if (last := next(messages, None)) is None:
                raise refusals.died(program)
            receive(last)

        while not self.translation.ended:
            self.step(read_on)
        return last

    @property
    def record(self):
        return self.translation.ledger_row()[0]

    @property
    def is_stream(self):
        return self.output.head[1]["content-type"] == "text/event-stream"

    def events(self):
        """Return the caller's events, which have passed the grammar."""
        assert self.output.is_last, "the answer has no terminal event"
        return events_in(self.output.data)

    def response(self):
        return self.events()[-1]["response"] if self.is_stream else json.loads(self.output.data)


class MessagesTrip(Trip):
    """The trip of a request to the Messages API."""

    def caller(self, headers, overflows):
        return MessagesCaller(headers)

    def events(self):
        assert self.output.is_last, "the answer has no terminal event"
        return events_in(self.output.data, check=message_in)

    def response(self):
        """Return the message, or the error."""
        return message_in(self.events()) if self.is_stream else json.loads(self.output.data)


def events_in(stream, check=check_stream):
    events = list(map(_event, stream.split(b"\n\n")[:-1]))
    check(events)
    return events


def in_chunks(data, size):
    return [data[start : start + size] for start in range(0, len(data), size)]


def messages_in(framing, chunks):
    for chunk in chunks:
        framing.feed(chunk)
        yield from iter(framing.next, None)


def _event(frame):
    name, data = frame.split(b"\n")
    event = json.loads(data.removeprefix(b"data: ").decode())
    assert name == f"event: {event['type']}".encode()
    return event
