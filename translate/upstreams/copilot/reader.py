"""One request's part of a Copilot session, from the CLI's events.

A model call streams its deltas, reports its usage, repeats itself as whole messages, and then either waits
for the results of its calls or goes idle. Left alone, the CLI would also retry, continue, repair and compact,
each time with a billed call. The reader raises at the earliest event that announces one. Only a retry before
any output is left to the CLI: it repeats no answer, and a new session would cost a premium request.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence

from translate.core import failures
from translate.core.events import CallMade, Event, Finished, ReasoningBreak, ReasoningDelta, TextDelta, TextStart, Usage
from translate.core.failures import Code, Failure, Verdict
from translate.core.toolbox import object_text
from translate.stages.classify import stops
from translate.upstreams.copilot import errors, wire
from translate.upstreams.copilot.rpc import Message, SessionEvent, decode
from translate.upstreams.sessions.request import SessionRequest

NANO_CREDITS = 1e9

_FORBIDDEN_EVENTS: dict[str, Verdict] = {
    "session.truncation": failures.overflow,
    "session.compaction_start": failures.overflow,
    "permission.requested": errors.overstepped,
    "user_input.requested": errors.overstepped,
    "elicitation.requested": errors.overstepped,
    "sampling.requested": errors.overstepped,
    "subagent.started": errors.overstepped,
    "hook.start": errors.overstepped,
    "session.auto_mode_resolved": errors.other_model,
}
_FORBIDDEN_REQUESTS = {"permission.request", "userInput.request", "hooks.invoke", "tool.call"}
_SIGNS_OF_WORK = {
    "model.call_start",
    "assistant.usage",
    "assistant.message",
    "external_tool.requested",
    "external_tool.completed",
    "session.model_change",
    "session.error",
}


def is_unasked_work(message: Message) -> bool:
    """Return whether a message shows the CLI at work, which it must not be between requests.

    Timers alone would miss this when the machine sleeps.
    """
    kind = message.event.type if message.event else None
    return kind in _SIGNS_OF_WORK or kind in _FORBIDDEN_EVENTS or message.method in _FORBIDDEN_REQUESTS


class CopilotReader:
    """Turns the CLI's messages into the events of one request."""

    def __init__(self, request: SessionRequest) -> None:
        self.usage = Usage()
        self.quotas = wire.Quotas()
        self.pending: dict[str, str] = {}  # For each call's id, the id under which the CLI takes its result.
        self._model = request.turn.target.model
        self._tool_names = {function.name for function in request.toolbox.functions}
        self._last_attempt: Failure | None = None
        self._report: wire.CallUsage | None = None
        self._has_output = self._has_text = self._is_all_out = False
        self._writing: str | None = None  # The id of the message or reasoning that the last delta belonged to.
        self._phases: dict[str, str | None] = {}
        self._unconfirmed: defaultdict[str, list[str]] = defaultdict(list)
        self._arguments: defaultdict[str, list[str]] = defaultdict(list)
        self._calls: list[wire.ToolRequest] = []

    def read(self, message: Message) -> Sequence[Event]:
        if message.method in _FORBIDDEN_REQUESTS:
            raise errors.overstepped()
        event = message.event
        if event is None:
            return ()
        if event.type in _FORBIDDEN_EVENTS:
            raise _FORBIDDEN_EVENTS[event.type]()
        match event.type:
            case "assistant.message_delta":
                delta = decode(event.data, wire.MessageDelta)
                return self._text(delta.message_id, delta.delta_content)
            case "assistant.reasoning_delta":
                return self._reasoning(decode(event.data, wire.ReasoningDelta))
            case "assistant.message":
                return self._whole_message(decode(event.data, wire.AssistantMessage))
            case "external_tool.requested":
                return self._call_is_pending(decode(event.data, wire.PendingCall))
            case "session.idle":
                return self._idle(decode(event.data, wire.Idle))
        self._note(event)
        return ()

    def read_usage_only(self, message: Message) -> None:
        """Count a message's usage and ignore the rest. A call can still report it while the CLI is being stopped."""
        if message.event and message.event.type == "assistant.usage":
            self._count(decode(message.event.data, wire.CallUsage))

    def _note(self, event: SessionEvent) -> None:
        """Handle an event that shows the caller nothing, but may fail the request."""
        match event.type:
            case "assistant.message_start":
                start = decode(event.data, wire.MessageStart)
                self._phases[start.message_id] = start.phase
            case "assistant.tool_call_delta":
                delta = decode(event.data, wire.CallDelta)
                self._arguments[delta.tool_call_id].append(delta.input_delta)
                self._has_output = True
            case "assistant.usage":
                self._report = decode(event.data, wire.CallUsage)
                self._count(self._report)
                self._check(self._report)
            case "model.call_start" if self._report:
                raise failures.incomplete()
            case "model.call_final_result":
                self._is_all_out = decode(event.data, wire.CallResult).result == "success"
            case "model.call_failure":
                self._attempt_failed(errors.of_attempt(decode(event.data, wire.CallFailure)))
            case "model.call_finished" if self._has_output and decode(event.data, wire.CallFinished).outcome == "error":
                raise failures.disconnected()
            case "assistant.turn_retry" if self._has_output:
                raise failures.disconnected()
            case "session.model_change":
                change = decode(event.data, wire.ModelChange)
                if change.new_model != self._model or change.provider_id not in (None, "copilot"):
                    raise errors.other_model()
            case "session.error":
                raise errors.of_turn(decode(event.data, wire.SessionError), self._last_attempt)

    def _text(self, message_id: str, text: str) -> Sequence[Event]:
        if not text:
            return ()
        self._unconfirmed[message_id].append(text)
        if self._writing == message_id:
            return (TextDelta(text),)
        self._writing, self._has_output, self._has_text = message_id, True, True
        phase = self._phases.get(message_id)
        return TextStart({"phase": phase} if phase in ("commentary", "final_answer") else {}), TextDelta(text)

    def _reasoning(self, delta: wire.ReasoningDelta) -> Sequence[Event]:
        if self._writing == delta.reasoning_id:
            return (ReasoningDelta(delta.delta_content),)
        # The CLI starts a later block with the blank line that would join it to the one before.
        if not (text := delta.delta_content.lstrip("\n")):
            return ()
        self._writing, self._has_output = delta.reasoning_id, True
        return ReasoningBreak(), ReasoningDelta(text)

    def _whole_message(self, message: wire.AssistantMessage) -> Sequence[Event]:
        """Check a finished message against its deltas, and collect its calls.

        One model call has several of these when reasoning comes between its parts.
        """
        self._check_offered([call.name for call in message.tool_requests])
        if any(self._arguments_of(call) is None for call in message.tool_requests):
            raise _broken_arguments()
        self._calls += message.tool_requests
        was_streamed = message.message_id in self._unconfirmed
        events = () if was_streamed else self._text(message.message_id, message.content)
        if "".join(self._unconfirmed.pop(message.message_id, ())) != message.content:
            raise errors.inconsistent()
        return events

    def _count(self, report: wire.CallUsage) -> None:
        before, charge = self.usage, report.copilot_usage.total_nano_aiu
        self.usage = Usage(
            input_tokens=before.input_tokens + (report.input_tokens or 0),
            cached_tokens=before.cached_tokens + report.cache_read_tokens,
            cache_write_tokens=before.cache_write_tokens + report.cache_write_tokens,
            output_tokens=before.output_tokens + report.output_tokens,
            reasoning_tokens=before.reasoning_tokens + report.reasoning_tokens,
            credits=before.credits if charge is None else (before.credits or 0) + charge / NANO_CREDITS,
            served_model=report.model,
        )
        self.quotas = report

    def _check(self, report: wire.CallUsage) -> None:
        self._last_attempt = None
        if report.is_byok or report.is_auto or report.provider.kind != "copilot" or report.model != self._model:
            raise errors.other_model()
        if failure := stops.of_copilot(report.finish_reason):
            raise failure
        # The CLI takes a Responses stream that ends early for a whole one. Only the missing count shows the cut.
        if report.input_tokens is None and report.api_endpoint.endswith("/responses"):
            raise failures.disconnected()
        self._check_offered(report.tool_counts)
        texts = ["".join(deltas) for deltas in self._arguments.values()]
        if texts and texts[-1].lstrip().startswith("{"):
            texts.pop()  # On a busy machine the usage overtakes the last deltas. That call is judged with its message.
        if any(object_text(text) is None for text in texts):
            raise _broken_arguments()

    def _check_offered(self, names: Collection[str]) -> None:
        if any(name not in self._tool_names for name in names):
            raise failures.bad_call("called a tool that was not offered")

    def _attempt_failed(self, failure: Failure) -> None:
        if self._has_output or failure.code is Code.CONTEXT_LENGTH_EXCEEDED:
            raise failure
        self._last_attempt = failure

    def _call_is_pending(self, call: wire.PendingCall) -> Sequence[Event]:
        self._check_offered([call.tool_name])
        self.pending[call.tool_call_id] = call.request_id
        if not self._is_all_out or self.pending.keys() < {made.tool_call_id for made in self._calls}:
            return ()
        return self._finish()

    def _idle(self, idle: wire.Idle) -> Sequence[Event]:
        if idle.aborted or self._calls or not (self._is_all_out and self._has_text):
            raise self._last_attempt or failures.incomplete()
        return self._finish()

    def _finish(self) -> Sequence[Event]:
        if self._report is None or self._unconfirmed or self._report.num_tool_calls not in (None, len(self._calls)):
            raise failures.incomplete()
        if self.pending.keys() != {call.tool_call_id for call in self._calls}:
            raise errors.inconsistent()
        return *map(self._as_made, self._calls), self.usage, Finished()

    def _as_made(self, call: wire.ToolRequest) -> CallMade:
        if (arguments := self._arguments_of(call)) is None:
            raise _broken_arguments()
        return CallMade(call.tool_call_id, call.name, arguments)

    def _arguments_of(self, call: wire.ToolRequest) -> str | None:
        """Return a call's arguments as the model wrote them, or None if they are not a JSON object.

        The deltas are the model's own text. The CLI's parsed copy hides broken JSON, so it is used only if it goes on
        from where the deltas stop.
        """
        written, parsed = "".join(self._arguments.get(call.tool_call_id, ())), bytes(call.arguments).decode()
        if not written or object_text(written) is not None:
            return written or parsed
        goes_on = "".join(parsed.split()).startswith("".join(written.split()))
        return object_text(parsed) if goes_on else None


def _broken_arguments() -> Failure:
    return failures.bad_call("made a tool call whose arguments are not a JSON object")
