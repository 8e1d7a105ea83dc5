"""The Responses event stream, and the response that it adds up to.

Items come one at a time: each is announced, given its deltas, and closed with its whole content under
the same id and index. Only a closed item counts for Codex, and only closed items join the response.
"""

from translate.callers.responses.bodies import stream_error, usage_object
from translate.core.conversation import Call
from translate.core.events import Finished, Usage
from translate.core.failures import Failure
from translate.core.jsontext import Json, encode, parse_object

_CALL_SHAPES = {  # By whether the tool is custom: item type, id prefix, text field, event stem.
    False: ("function_call", "fc", "arguments", "response.function_call_arguments"),
    True: ("custom_tool_call", "ctc", "input", "response.custom_tool_call_input"),
}


class ResponsesWriter:
    """Writes one answer as Responses events. See `translate.callers.protocol.Writer`."""

    def __init__(self, response: Json) -> None:
        self.response = response
        self.open_type: str | None = None
        self._frames: list[bytes] = []
        self._sequence = 0
        self._output: list[Json] = []
        self._item_ids: set[str] = set()
        self._item: Json = {}
        self._place: Json = {}
        self._deltas: list[str] = []
        self._delta_frame = b""
        self._summary: list[Json] = []
        self._event("response.created", response=response)
        self.heartbeat()

    def take(self) -> bytes:
        """Return the frames written since the last call."""
        frames, self._frames = self._frames, []
        return b"".join(frames)

    def whole(self) -> bytes:
        return encode(self.response)

    def heartbeat(self) -> None:
        self._event("response.in_progress", response=self.response)

    def delta(self, text: str) -> None:
        """Add to the open part. This runs for every token, so its frame is prepared when the part opens."""
        self._deltas.append(text)
        self._frames.append(self._delta_frame % (self._sequence, encode(text)))
        self._sequence += 1

    def open_message(self, fields: Json) -> None:
        self._open("msg", fields | {"type": "message", "status": "in_progress", "role": "assistant", "content": []})
        self._event("response.content_part.added", **self._place, content_index=0, part=_text_part("", []))
        self._expect_deltas("response.output_text.delta", content_index=0, logprobs=[])

    def close_message(self, fields: Json, annotations: list[Json]) -> str:
        text = self._take_text()
        part = _text_part(text, annotations)
        self._event("response.output_text.done", **self._place, content_index=0, text=text, logprobs=[])
        self._event("response.content_part.done", **self._place, content_index=0, part=part)
        self._close(fields | {"status": "completed", "content": [part]})
        return text

    def open_reasoning(self) -> None:
        self._summary = []
        self._open("rs", {"type": "reasoning", "summary": []})

    def reasoning_delta(self, text: str) -> None:
        if not self._deltas:
            index = len(self._summary)
            self._event("response.reasoning_summary_part.added", **self._place, summary_index=index, part=_summary(""))
            self._expect_deltas("response.reasoning_summary_text.delta", summary_index=index)
        self.delta(text)

    def close_summary_part(self) -> None:
        if self._deltas:
            part, index = _summary(self._take_text()), len(self._summary)
            self._event("response.reasoning_summary_text.done", **self._place, summary_index=index, text=part["text"])
            self._event("response.reasoning_summary_part.done", **self._place, summary_index=index, part=part)
            self._summary.append(part)

    def close_reasoning(self, sealed: str | None) -> None:
        self.close_summary_part()
        self._close({"summary": self._summary} | ({"encrypted_content": sealed} if sealed else {}))

    def call(self, call: Call, fields: Json) -> None:
        if call.is_search:
            self._search_call(call, fields)
            return
        kind, prefix, field, stem = _CALL_SHAPES[call.custom]
        item = fields | {"type": kind, "status": "in_progress", "call_id": call.call_id, "name": call.name, field: ""}
        self._open(prefix, item | ({"namespace": call.namespace} if call.namespace else {}))
        self._event(f"{stem}.delta", **self._place, delta=call.input)
        self._event(f"{stem}.done", **self._place, name=call.name, **{field: call.input})
        self._close({"status": "completed", field: call.input})

    def hosted(self, item: Json) -> None:
        self._open("ws", item)
        self._close({})

    def complete(self, finished: Finished, usage: Usage, now: int) -> None:
        ending = {} if finished.end_turn is None else {"end_turn": finished.end_turn}
        self._end("completed", usage=usage_object(usage), completed_at=now, service_tier=finished.tier, **ending)

    def fail(self, failure: Failure) -> None:
        """End the response as failed. An open item is left unclosed, so that Codex keeps no half of it."""
        self._end("failed", error=stream_error(failure))

    def _search_call(self, call: Call, fields: Json) -> None:
        """Write a call of the tool search. Codex runs it only as an item of this type, with an object as arguments."""
        item = {"type": "tool_search_call", "status": "in_progress", "call_id": call.call_id, "execution": "client"}
        if isinstance(item_id := fields.get("id"), str):  # The upstream's own id comes back inside this one.
            item["id"] = f"tsc_{item_id.removeprefix('tsc_')}"
        self._open("tsc", item | {"arguments": {}})
        self._close({"status": "completed", "arguments": parse_object(call.input)})

    def _end(self, status: str, **fields: object) -> None:
        self.response = self.response | {"status": status, "output": self._output} | fields
        self._event(f"response.{status}", response=self.response)

    def _open(self, id_prefix: str, item: Json) -> None:
        index, item_id = len(self._output), item.get("id")
        if not (item_id and isinstance(item_id, str)) or item_id in self._item_ids:
            item_id = f"{id_prefix}_{self.response['id'].removeprefix('resp_')}{index:02x}"
        self._item_ids.add(item_id)
        self._item = {"id": item_id} | item | {"id": item_id}
        self._place = {"item_id": self._item["id"], "output_index": index}
        self.open_type = item["type"]
        self._event("response.output_item.added", output_index=index, item=self._item)

    def _close(self, fields: Json) -> None:
        item = self._item | fields | {"id": self._item["id"]}
        self._event("response.output_item.done", output_index=len(self._output), item=item)
        self._output.append(item)
        self.open_type = None

    def _take_text(self) -> str:
        deltas, self._deltas = self._deltas, []
        return "".join(deltas)

    def _expect_deltas(self, kind: str, **fields: object) -> None:
        fixed = encode({"type": kind, **self._place, **fields})[:-1].replace(b"%", b"%%")
        self._delta_frame = b"event: " + kind.encode() + b"\ndata: " + fixed + b',"sequence_number":%d,"delta":%b}\n\n'

    def _event(self, kind: str, **fields: object) -> None:
        data = encode({"type": kind, "sequence_number": self._sequence, **fields})
        self._frames.append(b"event: %b\ndata: %b\n\n" % (kind.encode(), data))
        self._sequence += 1


def _text_part(text: str, annotations: list[Json]) -> Json:
    return {"type": "output_text", "text": text, "annotations": annotations, "logprobs": []}


def _summary(text: str) -> Json:
    return {"type": "summary_text", "text": text}
