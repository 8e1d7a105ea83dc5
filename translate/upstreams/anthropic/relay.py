"""The answer to a forwarded request. Text, thinking and calls become the usual events, and the rest is relayed."""

from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from translate.core import failures, jsontext
from translate.core.events import (
    CallMade,
    Event,
    Finished,
    HostedItem,
    ReasoningDelta,
    ReasoningEnd,
    TextDelta,
    TextEnd,
    TextStart,
    Usage,
)
from translate.core.failures import Failure
from translate.core.jsontext import Json
from translate.core.models import PRIORITY
from translate.stages.classify import stops
from translate.upstreams.anthropic.signatures import Signatures
from translate.upstreams.anthropic.stream import MessageReader, StreamEvent, decode_event
from translate.upstreams.counts import count
from translate.wire.anthropic import Relayed
from translate.wire.sse import is_padding

_OUR_MESSAGE_FIELDS = ("id", "type", "role", "model", "content", "stop_reason", "stop_sequence", "usage")
_OUR_TEXT_FIELDS = ("type", "text", "citations")
_OUR_CALL_FIELDS = ("type", "id", "name", "input")
_SAY_NOTHING = ("ping", "message_start", "content_block_stop")
# A caller of this API knows what to do with a refusal, a pause or a reason that is newer than the gateway.
_CODES_OF_RELAYED_STOPS = (failures.refused().code, failures.incomplete().code)

_whole_event = msgspec.json.Decoder(Json)


class _Block:
    """A block that is still arriving. The texts of its deltas are kept under the names of their fields."""

    def __init__(self, start: Json) -> None:
        self.fields = start
        self._pieces: dict[str, list[str]] = {key: [value] for key, value in start.items() if isinstance(value, str)}

    def add(self, delta: Json) -> None:
        for key, value in delta.items():
            if key == "citation":
                self.fields["citations"] = [*(self.fields.get("citations") or ()), value]
            elif not isinstance(value, str):
                self.fields[key] = self.fields.get(key) if value is None else value
            elif key != "type":
                self._pieces.setdefault(key, []).append(value)

    def whole(self) -> Json:
        return self.fields | {key: "".join(pieces) for key, pieces in self._pieces.items()}


class RelayReader:
    """Reads one message. From its first call on, events wait for the stop reason, which says if the calls are whole."""

    def __init__(self, signatures: Signatures, *, keeps_stop_reasons: bool) -> None:
        self._signatures = signatures
        self._keeps_stop_reasons = keeps_stop_reasons
        self._message = MessageReader()  # It is given only the events that have counts and the stop reason.
        self._open: dict[int, _Block] = {}
        self._waiting: list[Event] = []
        self._ending: Json = {"delta": {}, "usage": {}}

    @property
    def usage(self) -> Usage:
        searches = count(self._ending["usage"].get("server_tool_use"), "web_search_requests")
        return replace(self._message.usage, searches=searches)

    def read(self, data: bytes) -> Sequence[Event]:
        if is_padding(data):
            return ()
        event = decode_event(data)
        if event.type == "message_stop":
            return self._finish()
        events = self._events_of(event, jsontext.decode(_whole_event, data))
        if self._waiting or any(type(made) is CallMade for made in events):
            self._waiting += events
            return ()
        return events

    def end(self) -> Sequence[Event]:
        raise failures.disconnected()

    def _events_of(self, event: StreamEvent, whole: Json) -> Sequence[Event]:
        match whole:
            case {"type": "content_block_start", "content_block": {"type": str()} as start}:
                self._open[event.index] = _Block(start)
                is_text = start["type"] == "text"
                return [*([TextStart(_without(start, _OUR_TEXT_FIELDS))] if is_text else ()), *_shown(start)]
            case {"type": "content_block_delta", "delta": dict(delta)} if event.index in self._open:
                self._open[event.index].add(delta)
                return _shown(delta)
            case {"type": "content_block_stop"} if event.index in self._open:
                return self._close(self._open.pop(event.index).whole())
            case {"type": "content_block_start" | "content_block_delta"}:
                raise failures.garbled()
            case {"type": "message_start", "message": dict(message)}:
                self._message.read(event)
                self._note_ending({"usage": message.get("usage")})
                return _relayed("message", _without(message, _OUR_MESSAGE_FIELDS))
            case {"type": "message_delta"}:
                self._message.read(event)
                self._note_ending(_without(whole, ("type",)))
            case {"type": str(kind)} if kind.isidentifier() and kind not in _SAY_NOTHING:
                return _relayed("event", whole)
        return ()

    def _note_ending(self, fields: Json) -> None:
        """Add to the message's last delta. A null leaves the earlier value in force."""
        self._ending |= _without(fields, ("delta", "usage"))
        for table in ("delta", "usage"):
            self._ending[table] |= {key: value for key, value in (fields.get(table) or {}).items() if value is not None}

    def _close(self, block: Json) -> Sequence[Event]:
        arguments = block.pop("partial_json", "")
        match block["type"]:
            case "text":
                return [TextEnd(annotations=block.get("citations") or [])]
            case "thinking":
                return [ReasoningEnd(self._signatures.for_caller(block) or None)]
            case "redacted_thinking":
                return _relayed("block", block | {"data": self._signatures.for_caller(block)})
            case "tool_use":
                text = arguments or (jsontext.dumps(block["input"]) if block.get("input") else "")
                fields = _without(block, _OUR_CALL_FIELDS)
                return [CallMade(block.get("id") or "", block.get("name") or "", text, fields=fields)]
        return _relayed("block", block | ({"input": jsontext.parse_object(arguments) or {}} if arguments else {}))

    def _finish(self) -> Sequence[Event]:
        events, reason = self._waiting, self._message.stop_reason
        if failure := stops.of_anthropic(reason):
            if not (self._keeps_stop_reasons and failure.code in _CODES_OF_RELAYED_STOPS):
                raise failure
            # A call that such a stop has cut is closed just like a whole one.
            events = [event for event in events if type(event) is not CallMade]
        elif failure := self._call_failure():
            raise failure
        elif events:  # Some hosts say `end_turn` after a call.
            self._ending["delta"]["stop_reason"] = "tool_use"
        finished = Finished(PRIORITY) if self._message.speed == "fast" else Finished()
        return [*events, *_relayed("ending", self._ending), self.usage, finished]

    def _call_failure(self) -> Failure | None:
        if any(block.fields["type"] == "tool_use" for block in self._open.values()):
            return failures.bad_call("left a tool call unfinished")
        if self._message.stop_reason == "tool_use" and not self._waiting:
            return failures.bad_call("stopped for a tool call without making one")
        return None


def _shown(content: Json) -> Sequence[Event]:
    match content:
        case {"type": "text" | "text_delta", "text": str(text)} if text:
            return (TextDelta(text),)
        case {"type": "thinking" | "thinking_delta", "thinking": str(text)} if text:
            return (ReasoningDelta(text),)
    return ()


def _relayed(part: Relayed, fields: Json) -> list[Event]:
    return [HostedItem({"relayed": part, "fields": fields})]


def _without(fields: Json, names: Sequence[str]) -> Json:
    return {key: value for key, value in fields.items() if key not in names}
