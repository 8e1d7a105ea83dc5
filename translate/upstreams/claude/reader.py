"""One request's part of a Claude session, from the CLI's lines.

Only a `message_delta` with a stop reason ends a message: on a broken stream the CLI makes up the other
closing events. It also infers again, some 10 ms after a message that it finds wanting, so such a message is
judged at once, without waiting for the turn's result, and the CLI is killed.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from translate.core import failures, jsontext
from translate.core.conversation import is_blank
from translate.core.events import CallMade, Event, Finished, Usage
from translate.core.models import PRIORITY
from translate.upstreams.anthropic.stream import MessageReader, StreamEvent
from translate.upstreams.claude import errors, plan_limits
from translate.upstreams.claude.lines import Assistant, LimitInfo, Line, RateLimit, Stream, System, TurnResult, User
from translate.upstreams.sessions.request import SessionRequest
from translate.wire import anthropic as wire

_STOPS_THAT_END_IN_A_RESULT = ("refusal", "pause_turn")
_ENDINGS_THAT_KEEP_THE_INPUT = ("aborted_streaming", "completed")


def is_unasked_work(line: Line) -> bool:
    """Return whether a line shows the CLI at work, which it must not be between requests."""
    if isinstance(line, Stream):
        return line.event.type == "message_start"
    return isinstance(line, User | TurnResult) or (isinstance(line, System) and line.status == "requesting")


def survives_interrupt(lines: Sequence[Line]) -> bool:
    """Return whether the lines after an interrupt show that the CLI kept the request's input and added no call."""
    if any(isinstance(line, User) and line.is_synthetic for line in lines):
        return False
    return any(isinstance(line, TurnResult) and line.terminal_reason in _ENDINGS_THAT_KEEP_THE_INPUT for line in lines)


class ClaudeReader:
    """Turns the CLI's lines into the events of one request.

    The CLI reports extra usage only when it begins or ends, so `on_extra_usage` is what the session last heard.
    """

    def __init__(self, request: SessionRequest, local: errors.InLocalTime, *, on_extra_usage: bool = False) -> None:
        self.is_idle = False  # True once the CLI will not infer again unless it is asked to.
        self._request = request
        self._local = local
        self._on_extra_usage = on_extra_usage
        self._message = MessageReader()
        self._has_started = self._has_output = self._block_is_whole = False
        self._error: Assistant | None = None
        self._rejection: LimitInfo | None = None

    @property
    def usage(self) -> Usage:
        return replace(self._message.usage, extra_usage=self._on_extra_usage)

    @property
    def has_calls(self) -> bool:
        return self._message.has_calls

    @property
    def is_idle_after_failure(self) -> bool:
        """Whether the CLI stays idle if the request fails. After a bad call it would have the model try again."""
        return self.is_idle and not self.has_calls

    @property
    def _waits_for_results(self) -> bool:
        """Whether every call is to a declared tool. The CLI answers any other by itself, and infers again."""
        calls = [block for block in self._message.blocks if isinstance(block, wire.ToolUse)]
        return all(self._request.toolbox.function_named(call.name) for call in calls)

    def read(self, line: Line) -> Sequence[Event]:
        match line:
            case Stream(event):
                return self._stream(event)
            case TurnResult():
                return self._result(line)
            case Assistant(error=str()):
                self._error = line
            case Assistant(aborted=False):
                self._block_is_whole = True
            case RateLimit(info):
                self._on_extra_usage = info.is_using_overage
                self._rejection = info if plan_limits.is_rejection(info) else self._rejection
            case User(is_synthetic=True) if self._has_started:
                self.is_idle = False
                raise self._message.stop_failure() or failures.incomplete()
            case System(subtype="api_retry") if self._has_output:
                raise failures.disconnected()
            case System(subtype="init", tools=list(offered)):
                self._check_tools(offered)
        return ()

    def _stream(self, event: StreamEvent) -> Sequence[Event]:
        match event.type:
            case "content_block_delta":
                pass
            case "message_start" if self._has_output:
                self.is_idle = False
                raise failures.disconnected()
            case "message_start":
                self._message, self._has_started = MessageReader(writes_for_an_hour=not self._on_extra_usage), True
            case "content_block_start":
                self._has_output, self._block_is_whole = True, False
            case "content_block_stop" if not self._block_is_whole:
                return ()
            case "message_stop" if self._message.stop_reason is None and self.has_calls:
                raise failures.disconnected()  # No error follows: the CLI waits for the results.
            case "message_delta" if self._has_started:
                self._message.read(event)
                return self._message_ended()
        return self._message.read(event)

    def _message_ended(self) -> Sequence[Event]:
        message = self._message
        if message.stop_reason is None or (message.stop_reason in _STOPS_THAT_END_IN_A_RESULT and not self.has_calls):
            return ()
        if message.stop_reason == "max_tokens":  # Only the last call can have been cut.
            whole = [call for call in message.last_calls() if jsontext.is_object(call.input)]
            if whole or sum(isinstance(block, wire.ToolUse) for block in message.blocks) > 1:
                return self._finish(whole)
        if failure := message.stop_failure():
            raise failure
        has_text = any(map(_is_visible_text, message.blocks))
        self.is_idle = self._waits_for_results if self.has_calls else has_text
        awaits_result = self._request.live_thread or self._request.options.tier == PRIORITY
        return () if has_text and awaits_result and not self.has_calls else self._finish(message.last_calls())

    def _result(self, result: TurnResult) -> Sequence[Event]:
        self.is_idle = True
        failure = self._message.stop_failure()
        if (result.is_error or self._error) and self._message.stop_reason not in _STOPS_THAT_END_IN_A_RESULT:
            failure = errors.of_turn(self._error, result, self._rejection, self._local)
        if failure:
            raise failure
        speed = (result.usage and result.usage.speed) or ("fast" if result.fast_mode_state == "on" else None)
        return self._finish([], speed)

    def _finish(self, calls: list[CallMade], speed_in_result: str | None = None) -> Sequence[Event]:
        is_fast = (self._message.speed or speed_in_result) == "fast"
        return *calls, self.usage, Finished(PRIORITY if is_fast else "default")

    def _check_tools(self, offered: list[object]) -> None:
        for function in self._request.toolbox.functions:
            if function.name not in offered:
                raise errors.tool_dropped(function.tool.name)


def _is_visible_text(block: wire.Block) -> bool:
    """Return whether a block has text that is not blank. In JavaScript, a byte-order mark is white space too."""
    return isinstance(block, wire.Text) and not is_blank(block.text.replace("\ufeff", ""))
