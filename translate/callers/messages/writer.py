"""The Messages event stream, and the message that it adds up to.

Blocks come one at a time: each is started, given its deltas and stopped under the same index. Claude Code runs a call
at its stop. A text block starts with its first text, because the API refuses an empty one that comes back.
"""

from translate.callers.messages.errors import stream_error
from translate.callers.messages.stop_sequences import StopFinder
from translate.core.conversation import Call
from translate.core.events import Finished, Usage
from translate.core.failures import Failure
from translate.core.jsontext import Json, dumps, encode, parse_object

# A call's input must be an object. Arguments that are none go under this key, so that the tool refuses them and the
# model tries again. As they came, a lenient parser would complete a call that was cut.
UNPARSED = "INVALID_JSON"

_DELTA = (
    b'event: content_block_delta\ndata: {"type":"content_block_delta","index":%d,"delta":{"type":"%b","%b":%b}}\n\n'
)


class MessagesWriter:
    """Writes one answer as Messages events. See `translate.callers.protocol.Writer`."""

    def __init__(self, message_id: str, model: str, stops: StopFinder | None = None) -> None:
        self.open_type: str | None = None
        self._stops = stops
        self._frames: list[bytes] = []
        self._blocks: list[Json] = []
        self._pieces: list[str] = []  # Of the open block's text.
        self._separator = ""  # It goes before the next piece of thinking.
        self._message: Json = {"id": message_id, "type": "message", "role": "assistant", "model": model, "content": []}
        self._message |= {"stop_reason": None, "stop_sequence": None, "usage": _usage_object(Usage())}
        self._has_begun = False
        self._relays = False
        self._text_fields: Json = {}
        self._relayed_ending: Json = {"delta": {}, "usage": {}}

    def relay(self) -> None:
        """Pass on what a Messages upstream adds to its answer. The stream then begins when the upstream's does."""
        self._relays = True

    def take(self) -> bytes:
        if not self._relays:
            self._begin()
        frames, self._frames = self._frames, []
        return b"".join(frames)

    def whole(self) -> bytes:
        return encode(self._message)

    def heartbeat(self) -> None:
        self._event("ping")

    def open_message(self, fields: Json) -> None:
        self.open_type, self._text_fields = "message", self._relayed(fields)

    def delta(self, text: str) -> None:
        self._add_text(self._stops.feed(text) if self._stops else text)

    def close_message(self, fields: Json, annotations: list[Json]) -> str:
        if self._stops:
            self._add_text(self._stops.end())
        if text := self._take_text():
            cited = self._relayed({"citations": annotations} if annotations else {})
            for citation in cited.get("citations", ()):
                delta = {"type": "citations_delta", "citation": citation}
                self._event("content_block_delta", index=len(self._blocks), delta=delta)
            self._stop({"type": "text", "text": text, **self._text_fields, **cited})
        self.open_type = None
        return text

    def open_reasoning(self) -> None:
        self.open_type, self._separator = "reasoning", ""
        self._start({"type": "thinking", "thinking": "", "signature": ""})

    def reasoning_delta(self, text: str) -> None:
        text, self._separator = self._separator + text, ""
        self._pieces.append(text)
        self._delta(b"thinking_delta", b"thinking", text)

    def close_summary_part(self) -> None:
        self._separator = "\n\n" if self._pieces else ""

    def close_reasoning(self, sealed: str | None) -> None:
        if sealed:
            self._delta(b"signature_delta", b"signature", sealed)
        self._stop({"type": "thinking", "thinking": self._take_text(), "signature": sealed or ""})
        self.open_type = None

    def call(self, call: Call, fields: Json) -> None:
        if self._stop_sequence:
            return
        text, arguments = call.input, parse_object(call.input)
        if arguments is None:
            arguments = {UNPARSED: text}
            text = dumps(arguments)
        block = {"type": "tool_use", "id": call.call_id, "name": call.name, "input": {}, **self._relayed(fields)}
        self._start(block)
        self._delta(b"input_json_delta", b"partial_json", text)
        self._stop(block | {"input": arguments})

    def hosted(self, item: Json) -> None:
        """Write what a Messages upstream has sent. The API has no block for what a Responses upstream ran itself."""
        match self._relayed(item):
            case {"relayed": "message", "fields": fields}:
                self._message |= fields
                self._begin()
            case {"relayed": "block", "fields": block}:
                self._whole_block(block)
            case {"relayed": "event", "fields": event}:
                self._write(event)
            case {"relayed": "ending", "fields": ending}:
                self._relayed_ending = ending

    def complete(self, finished: Finished, usage: Usage, now: int) -> None:
        sequence = self._stop_sequence or finished.stop_sequence
        reasons = {
            "stop_sequence": sequence,
            "max_tokens": finished.at_output_limit,
            "tool_use": any(block["type"] == "tool_use" for block in self._blocks),
        }
        reason = next((name for name, applies in reasons.items() if applies), "end_turn")
        ours, fields = {"stop_reason": reason, "stop_sequence": sequence}, dict(self._relayed_ending)
        theirs = fields.pop("delta")
        ending = theirs | ours if sequence else ours | theirs  # The upstream knows best, unless the text was cut here.
        fields["usage"] = fields["usage"] | _usage_object(usage)
        self._write({"type": "message_delta", "delta": ending, **fields})
        self._message |= {"content": self._blocks, **ending, **fields}
        self._event("message_stop")

    def fail(self, failure: Failure) -> None:
        """End the stream with an error. An open block is left unstopped, so that the caller keeps no half of it."""
        self._event("error", error=stream_error(failure)["error"])

    @property
    def _stop_sequence(self) -> str | None:
        return self._stops.found if self._stops else None

    def _relayed(self, fields: Json) -> Json:
        """Return fields that an upstream has added, or nothing if it speaks another protocol."""
        return fields if self._relays else {}

    def _whole_block(self, block: Json) -> None:
        """Write a block that the gateway does not know. Callers read a hosted call's input only from deltas."""
        if "input" in block:
            self._start(block | {"input": {}})
            self._delta(b"input_json_delta", b"partial_json", dumps(block["input"]))
        else:
            self._start(block)
        self._stop(block)

    def _add_text(self, text: str) -> None:
        if text:
            if not self._pieces:
                self._start({"type": "text", "text": "", **self._text_fields})
            self._pieces.append(text)
            self._delta(b"text_delta", b"text", text)

    def _take_text(self) -> str:
        pieces, self._pieces = self._pieces, []
        return "".join(pieces)

    def _start(self, block: Json) -> None:
        self._event("content_block_start", index=len(self._blocks), content_block=block)

    def _delta(self, kind: bytes, field: bytes, text: str) -> None:
        self._frames.append(_DELTA % (len(self._blocks), kind, field, encode(text)))

    def _stop(self, block: Json) -> None:
        self._event("content_block_stop", index=len(self._blocks))
        self._blocks.append(block)

    def _event(self, kind: str, **fields: object) -> None:
        self._write({"type": kind, **fields})

    def _write(self, event: Json) -> None:
        self._begin()
        self._frames.append(b"event: %b\ndata: %b\n\n" % (event["type"].encode(), encode(event)))

    def _begin(self) -> None:
        if not self._has_begun:
            self._has_begun = True
            self._event("message_start", message=self._message)


def _usage_object(usage: Usage) -> Json:
    """Return the usage in Anthropic's terms, where `input_tokens` leaves out what the cache read and wrote."""
    return {
        "input_tokens": usage.input_tokens - usage.cached_tokens - usage.cache_write_tokens,
        "cache_creation_input_tokens": usage.cache_write_tokens,
        "cache_read_input_tokens": usage.cached_tokens,
        "output_tokens": usage.output_tokens,
    }
