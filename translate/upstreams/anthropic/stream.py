"""The events of one Messages stream, whether they come from the API or through the Claude Code CLI."""

from collections.abc import Callable, Sequence
from typing import Any

import msgspec
from msgspec import Raw, Struct

from translate.core import failures, jsontext
from translate.core.events import CallMade, Event, ReasoningDelta, ReasoningEnd, TextDelta, TextEnd, Usage
from translate.core.failures import Failure
from translate.core.jsontext import Json
from translate.stages.classify import errors as upstream_errors
from translate.stages.classify import stops
from translate.upstreams.costs import model_name
from translate.upstreams.counts import count
from translate.wire import anthropic as wire


class Counts(Struct):
    """A message's token counts and speed, as the API reports them. Other hosts spell the numbers in any way."""

    input_tokens: Any = None
    cache_creation_input_tokens: Any = None
    cache_read_input_tokens: Any = None
    output_tokens: Any = None
    output_tokens_details: Any = None
    speed: str | None = None
    cache_creation: Any = None  # The writes by their lifetime.


class Started(Struct):
    """The message in a `message_start` event."""

    usage: Counts | None = None
    model: Any = None


class Content(Struct, gc=False):
    """The start of a block, or a delta to a block or to the message."""

    type: str = ""
    text: str | None = None
    thinking: str | None = None
    signature: str | None = None
    partial_json: str | None = None
    data: str | None = None
    id: str | None = None
    name: str | None = None
    input: Json | None = None
    stop_reason: str | None = None
    stop_sequence: str | None = None


class StreamEvent(Struct, gc=False):
    """Any event of a Messages stream."""

    type: str | None = None
    index: int = 0
    delta: Content | None = None
    content_block: Content | None = None
    message: Started | str | None = None
    usage: Counts | None = None
    error: Json | str | None = None


_event = msgspec.json.Decoder(StreamEvent)


def decode_event(data: bytes) -> StreamEvent:
    """Decode an event of the API's stream, or raise the failure that it reports."""
    event = jsontext.decode(_event, data)
    if event.error or event.type == "error":
        raise upstream_errors.classify(upstream_errors.from_document(event.error))
    return event


class _OpenBlock(Struct):
    start: Content
    pieces: list[str]
    signature_pieces: list[str] = []


SealThinking = Callable[[wire.Thinking | wire.RedactedThinking, list[wire.Block]], str | None]
"""Given a finished thinking block and the blocks before it, returns the state for the caller to keep."""


class MessageReader:
    """Reads one message. Its owner decides what the `stop_reason` means, then takes `last_calls`.

    The newest call is delayed until something follows it, because a block that the output limit has cut
    is closed just like a whole one.
    """

    def __init__(self, seal_thinking: SealThinking | None = None, *, writes_for_an_hour: bool = False) -> None:
        self.stop_reason: str | None = None
        self.stop_sequence: str | None = None
        self.speed: str | None = None
        self.has_calls = False
        self.blocks: list[wire.Block] = []
        self._seal_thinking = seal_thinking
        self._open: dict[int, _OpenBlock] = {}
        self._newest_call: list[CallMade] = []
        self._counts = Counts()
        self._model: str | None = None
        self._writes_for_an_hour = writes_for_an_hour  # What to assume if the message does not say.

    @property
    def usage(self) -> Usage:
        """The usage so far. Cached tokens are added, as Anthropic's input count covers only the uncached part."""
        counts = self._counts
        read, written = count(counts.cache_read_input_tokens), count(counts.cache_creation_input_tokens)
        return Usage(
            input_tokens=count(counts.input_tokens) + read + written,
            cached_tokens=read,
            cache_write_tokens=written,
            output_tokens=count(counts.output_tokens),
            reasoning_tokens=count(counts.output_tokens_details, "thinking_tokens"),
            cache_write_1h_tokens=self._written_for_an_hour(written),
            cache_reported=counts.cache_read_input_tokens is not None,
            served_model=self._model,
        )

    def read(self, event: StreamEvent) -> Sequence[Event]:
        match event.type:
            case "content_block_delta" if event.delta and event.index in self._open:
                return self._add(self._open[event.index], event.delta)
            case "content_block_start" if event.content_block:
                block = self._open[event.index] = _OpenBlock(event.content_block, [])
                return [*self.last_calls(), *self._add(block, event.content_block)]
            case "content_block_stop" if event.index in self._open:
                return self._close(self._open.pop(event.index))
            case "content_block_delta":
                raise failures.garbled()
            case "message_start" if isinstance(event.message, Started):
                self._model = model_name(event.message.model)
                self._count(event.message.usage)
            case "message_delta":
                self.stop_reason = (event.delta and event.delta.stop_reason) or self.stop_reason
                self.stop_sequence = (event.delta and event.delta.stop_sequence) or self.stop_sequence
                self._count(event.usage)
        return ()

    def last_calls(self) -> list[CallMade]:
        """Release the call that is being delayed, if there is one."""
        calls, self._newest_call = self._newest_call, []
        return calls

    def stop_failure(self) -> Failure | None:
        """Return why the message is not a whole turn, if it is not."""
        if failure := stops.of_anthropic(self.stop_reason):
            return failure
        if any(block.start.type == "tool_use" for block in self._open.values()):
            return failures.bad_call("left a tool call unfinished")
        if self.stop_reason == "tool_use" and not self.has_calls:
            return failures.bad_call("stopped for a tool call without making one")
        return None

    def _add(self, block: _OpenBlock, content: Content) -> Sequence[Event]:
        if content.text:
            block.pieces.append(content.text)
            return (TextDelta(content.text),)
        if content.signature:
            block.signature_pieces.append(content.signature)
        if content.thinking:
            block.pieces.append(content.thinking)
            return (ReasoningDelta(content.thinking),)
        if content.partial_json:
            block.pieces.append(content.partial_json)
        return ()

    def _close(self, block: _OpenBlock) -> Sequence[Event]:
        start, text = block.start, "".join(block.pieces)
        match start.type:
            case "text" if text:
                self.blocks.append(wire.Text(text))
                return (TextEnd(),)
            case "thinking":
                signature = "".join(block.signature_pieces)
                return self._close_thinking(wire.Thinking(text, signature), is_signed=bool(signature))
            case "redacted_thinking":
                return self._close_thinking(wire.RedactedThinking(start.data or ""), is_signed=bool(start.data))
            case "tool_use":
                call = CallMade(
                    start.id or "", start.name or "", text or (jsontext.dumps(start.input) if start.input else "")
                )
                self.blocks.append(wire.ToolUse(call.call_id, call.name, Raw(call.input or "{}")))
                self.has_calls = True
                earlier, self._newest_call = self._newest_call, [call]
                return earlier
        self.blocks.append(wire.Text(""))  # It cannot go back, and so neither can thinking that is bound to it.
        return ()

    def _close_thinking(self, block: wire.Thinking | wire.RedactedThinking, *, is_signed: bool) -> Sequence[Event]:
        if not is_signed:
            return (ReasoningEnd(),)
        sealed = self._seal_thinking(block, self.blocks) if self._seal_thinking else None
        self.blocks.append(block)
        return (ReasoningEnd(sealed),)

    def _written_for_an_hour(self, written: int) -> int:
        """Return the share of the writes that is kept for an hour.

        The split comes at the message's start, and the total may grow after it. If all writes until then were for an
        hour, so is the rest. Otherwise the rest is for five minutes, since those breakpoints come last.
        """
        hour = count(self._counts.cache_creation, "ephemeral_1h_input_tokens")
        if count(self._counts.cache_creation, "ephemeral_5m_input_tokens"):
            return hour
        return written if hour or self._writes_for_an_hour else 0

    def _count(self, counts: Counts | None) -> None:
        """Record the counts. They are totals so far, and a null leaves the earlier value in force."""
        for name in Counts.__struct_fields__:
            if (value := getattr(counts, name, None)) is not None:
                setattr(self._counts, name, value)
        self.speed = self._counts.speed
