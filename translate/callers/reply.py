"""From upstream events to the caller's answer: what is shown, what must wait, and how it ends.

A caller runs a call as soon as it sees one. Calls are therefore delayed until the upstream has finished, so that
a cut or a bad call later in the answer leaves nothing half done. Reasoning that follows a delayed call waits
behind it to keep the order. Only text, which must not wait, releases them early.
"""

import re
from collections.abc import Callable, Iterable

from translate.callers.calls import CallChecker
from translate.callers.protocol import Writer
from translate.core.conversation import Call, Conversation, Message, is_blank, text_of
from translate.core.events import (
    CallMade,
    Event,
    Finished,
    HostedItem,
    ReasoningBreak,
    ReasoningDelta,
    ReasoningEnd,
    TextDelta,
    TextEnd,
    TextStart,
    Usage,
)
from translate.core.failures import Code, Failure
from translate.core.toolbox import Toolbox
from translate.core.turn import Turn
from translate.profiles.routes import spec_of

_FENCED = re.compile(r"\s*```[a-zA-Z]*\n(.*)```\s*", re.DOTALL)


class Reply:
    """Turns upstream events into the caller's answer. Events that come after its end are ignored."""

    def __init__(self, writer: Writer, clock: Callable[[], float]) -> None:
        self.writer = writer
        self.delivered: list[Message | Call] = []  # What the caller has been given whole, as it will be replayed.
        self.finished: Finished | None = None
        self.failure: Failure | None = None
        self.ended = False
        # Raises if the count of input tokens disowns the answer. With it, no call is released before the end.
        self.check_usage: Callable[[int], None] | None = None
        self._clock = clock
        self._usage = Usage()
        self._waiting: list[Event] = []
        self._fenced_text: list[str] | None = None
        self._checker = CallChecker(Conversation([]), None)
        self._hides_reasoning = self._needs_text = False

    def expect(self, turn: Turn, toolbox: Toolbox | None, *, prompted_json: bool) -> None:
        """Record what was asked of the upstream. Call this before its first event."""
        self._checker = CallChecker(turn.conversation, toolbox, passes_slips=spec_of(turn.target.provider).passes_slips)
        self._needs_text = turn.thread.kind == "compaction"  # The text is going to replace the whole history.
        self._hides_reasoning = turn.conversation.options.summary == "none"
        self._fenced_text = [] if prompted_json else None

    def accept(self, events: Iterable[Event]) -> None:
        """Add events to the answer. If they amount to a Failure it is raised, and should be passed to `fail`."""
        for event in events:
            if isinstance(event, TextDelta) and self.writer.open_type == "message" and self._streams_text:
                self.writer.delta(event.text)
            elif isinstance(event, Usage):
                self._usage = event
            elif not self.ended:
                self._accept(event)

    def fail(self, failure: Failure) -> None:
        if not self.ended:
            self.failure, self.ended = failure, True
            self.writer.fail(failure)

    def ask_for_compaction(self, overflow: Failure, full_window: int) -> None:
        """End with an empty answer that reports a full context window. For the ledger it is still a failure."""
        if not self.ended:
            self._close_item()
            self.failure, self.ended = overflow, True
            self.writer.complete(Finished(end_turn=False), Usage(input_tokens=full_window), int(self._clock()))

    def stop_at_output_limit(self, usage: Usage) -> None:
        """End with what has been shown. Calls that still wait are dropped, because the answer that made them is cut."""
        self._close_item()
        self.finished, self.ended = Finished(at_output_limit=True), True
        self.writer.complete(self.finished, usage, int(self._clock()))

    @property
    def _streams_text(self) -> bool:
        return self._fenced_text is None and not self.ended

    def _accept(self, event: Event) -> None:
        if isinstance(event, Finished):
            if self.check_usage:
                self.check_usage(self._usage.input_tokens)
            self._close_item()
            if self._needs_text and not any(map(_has_text, self.delivered)):
                raise Failure(Code.UPSTREAM_UNAVAILABLE, "The model wrote no summary, so the chat was not compacted.")
            self._release(is_last=True)
            self._close_item()
            self.finished, self.ended = event, True
            self.writer.complete(event, self._usage, int(self._clock()))
        elif isinstance(event, TextStart | TextDelta) and not (self._waiting and self.check_usage):
            self._release(is_last=False)
            self._write(event)
        elif self._waiting or isinstance(event, CallMade):
            self._close_item()
            self._waiting.append(event)
        else:
            self._write(event)

    def _release(self, *, is_last: bool) -> None:
        """Write the events that were waiting. All calls among them are checked before any is written."""
        waiting, self._waiting = self._waiting, []
        calls = iter([self._checker.check(event) for event in waiting if isinstance(event, CallMade)])
        if is_last:
            self._checker.finish()
        for event in waiting:
            if not isinstance(event, CallMade):
                self._write(event)
            elif call := next(calls):
                self._close_item()
                self.delivered.append(self._checker.as_replayed(call))
                self.writer.call(call, event.fields if call.custom == event.custom else {})

    def _write(self, event: Event) -> None:
        writer = self.writer
        match event:
            case ReasoningDelta(text) if not self._hides_reasoning:
                self._be_in_reasoning()
                writer.reasoning_delta(text)
            case ReasoningBreak() if writer.open_type == "reasoning":
                writer.close_summary_part()
            case ReasoningEnd(sealed) if sealed or writer.open_type == "reasoning":
                self._be_in_reasoning()
                writer.close_reasoning(sealed)
            case TextStart(fields):
                self._close_item()
                writer.open_message(fields)
            case TextDelta(text):
                self._write_text(text)
            case TextEnd() if writer.open_type == "message":
                self._close_message(event)
            case HostedItem(item):
                self._close_item()
                writer.hosted(item)

    def _write_text(self, text: str) -> None:
        if self.writer.open_type != "message":
            self._write(TextStart())
        if self._fenced_text is None:
            self.writer.delta(text)
        else:
            self._fenced_text.append(text)

    def _be_in_reasoning(self) -> None:
        if self.writer.open_type != "reasoning":
            self._close_item()
            self.writer.open_reasoning()

    def _close_item(self) -> None:
        if self.writer.open_type == "message":
            self._close_message(TextEnd())
        elif self.writer.open_type == "reasoning":
            self.writer.close_reasoning(None)

    def _close_message(self, end: TextEnd) -> None:
        if self._fenced_text:
            self.writer.delta(_without_fence("".join(self._fenced_text)))
            self._fenced_text = []
        self.delivered.append(Message("assistant", (self.writer.close_message(end.fields, end.annotations),)))


def _has_text(item: Message | Call) -> bool:
    return isinstance(item, Message) and not is_blank(text_of(item.parts))


def _without_fence(text: str) -> str:
    """Remove a code fence that surrounds the whole text.

    Models often put a code fence around JSON, even when asked not to.
    """
    fenced = _FENCED.fullmatch(text)
    return fenced[1].strip() if fenced else text
