"""A script in the words of the Responses API."""

import itertools
import json
from dataclasses import dataclass

from tests.standins.responses.errors import http_error
from tests.standins.responses.flavours import API, DEFAULT_ACCOUNT, PLAIN, PLAN
from tests.standins.responses.seals import seal
from tests.standins.responses.tools import declared_tools
from tests.standins.script import Call, Cite, Cut, Raw, Redacted, Say, Stall, Stop, StreamError, Think, Usage, fragments

INCOMPLETE_REASONS = {Stop.OUTPUT_LIMIT: "max_output_tokens", Stop.REFUSED: "content_filter"}
REASONING_TOKENS = 1


@dataclass(frozen=True)
class Search:
    """A web search that the upstream runs itself."""

    query: str


def stream_frames(reply, body, flavour=API, *, usage=None, number=1, account=DEFAULT_ACCOUNT, served_tier=None):
    """Return the SSE frames that answer `body`, as bytes; a scripted Stall stays in its place.

    `number` keeps the ids of one conversation's replies apart. A `stop` that is a string is the reason of an
    incomplete response.
    """
    response = _Response(reply, body, flavour, number, account)
    frames = response.start()
    for step in reply.steps:
        match step:
            case Cut():
                return frames
            case StreamError(trouble, prose):
                return frames + response.fail(http_error(flavour, trouble, prose).body["error"])
            case Stall():
                frames.append(step)
            case Raw(data):
                frames.append(data)
            case Cite():
                frames += response.add(Search(step.text)) + response.add(step)
            case _:
                frames += response.add(step)
    asked_tier = body.get("service_tier") or "auto"
    return frames + response.end(usage or Usage(), served_tier or asked_tier.replace("auto", "default"))


def frame(kind, **fields):
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n".encode()


class _Response:
    def __init__(self, reply, body, flavour, number, account):
        self._reply, self._body, self._flavour, self._number, self._account = reply, body, flavour, number, account
        self._output = []
        self._sequence = itertools.count()

    def start(self):
        snapshot = self._snapshot("in_progress", service_tier=self._body.get("service_tier") or "auto")
        frames = [self._event("created", response=snapshot), self._event("in_progress", response=snapshot)]
        return [*frames, self._event("metadata", metadata={})] if self._flavour == PLAN else frames

    def add(self, step):
        index = len(self._output)
        item, blank, events = self._render(step, f"{self._flavour}{self._number}x{index}")
        self._output.append(item)
        return [
            self._event("output_item.added", output_index=index, item=item | blank),
            *(self._event(kind, item_id=item["id"], output_index=index, **fields) for kind, fields in events),
            self._event("output_item.done", output_index=index, item=item),
        ]

    def fail(self, error):
        return [self._event("failed", response=self._snapshot("failed", error=error))]

    def end(self, usage, tier):
        counts = {
            "input_tokens": usage.input_tokens,
            "input_tokens_details": {"cached_tokens": usage.cached_tokens},
            "output_tokens": usage.output_tokens,
            "total_tokens": usage.input_tokens + usage.output_tokens,
        }
        totals = {"usage": counts}
        if self._flavour != PLAIN:
            details = {"output_tokens_details": {"reasoning_tokens": REASONING_TOKENS}}
            totals = {"usage": counts | details, "service_tier": tier}
        if self._reply.stop is Stop.FINISHED:
            return [self._event("completed", response=self._snapshot("completed", **totals))]
        why = {"reason": INCOMPLETE_REASONS.get(self._reply.stop, self._reply.stop)}
        return [self._event("incomplete", response=self._snapshot("incomplete", incomplete_details=why, **totals))]

    def _render(self, step, suffix):
        """Return the finished item, the fields in which it differs when announced, and the events between."""
        match step:
            case Say(text):
                return self._message(text, f"msg_{suffix}")
            case Cite(text, url, title):
                citation = {"type": "url_citation", "url": url, "title": title, "start_index": 0, "end_index": 1}
                return self._message(text, f"msg_{suffix}", [citation])
            case Think(text) if self._flavour == PLAIN:
                return _raw_reasoning(text, f"rs_{suffix}")
            case Think(text):
                summarises = (self._body.get("reasoning") or {}).get("summary")
                return self._sealed_reasoning(text if summarises else "", f"rs_{suffix}")
            case Redacted():
                return self._sealed_reasoning("", f"rs_{suffix}")
            case Search(query):
                return self._search(query, f"ws_{suffix}")
            case Call():
                return self._call(step, suffix)
        raise TypeError(f"not a script step: {step!r}")

    def _message(self, text, item_id, annotations=()):
        part = {"type": "output_text", "text": text, "annotations": list(annotations)}
        item = {"type": "message", "id": item_id, "role": "assistant", "status": "completed", "content": [part]}
        if self._flavour != PLAIN:
            item["phase"] = "commentary" if self._reply.calls else "final_answer"
        events = _part_events("content_part", "output_text", part, content_index=0)
        return item, {"status": "in_progress", "content": []}, events

    def _sealed_reasoning(self, text, item_id):
        part = {"type": "summary_text", "text": text}
        item = {"type": "reasoning", "id": item_id, "summary": [part] if text else []}
        if self._flavour != PLAIN:
            item["encrypted_content"] = seal(self._account, item_id)
        events = _part_events("reasoning_summary_part", "reasoning_summary_text", part, summary_index=0)
        # Only the finished item's state can be replayed.
        unfinished = {"encrypted_content": "gAAAA-unfinished"} if self._flavour != PLAIN else {}
        return item, {"summary": [], **unfinished}, events if text else []

    def _search(self, query, item_id):
        if not any(tool["type"] == "web_search" for tool in self._body.get("tools") or []):
            raise LookupError("the script searches the web, which the request does not allow")
        action = {"type": "search", "query": query}
        item = {"type": "web_search_call", "id": item_id, "status": "completed", "action": action}
        events = [(f"web_search_call.{stage}", {}) for stage in ("in_progress", "searching", "completed")]
        return item, {"status": "in_progress"}, events

    def _call(self, call, suffix):
        namespace, name, kind = _find_tool(call, declared_tools(self._body))
        item = {"call_id": call.id or f"call_{suffix}", "name": name, "status": "completed"}
        item |= {"namespace": namespace} if namespace else {}
        if kind == "custom":
            item |= {"type": "custom_tool_call", "id": f"ctc_{suffix}", "input": call.input}
            field, event = "input", "custom_tool_call_input"
        else:
            item |= {"type": "function_call", "id": f"fc_{suffix}", "arguments": call.arguments()}
            field, event = "arguments", "function_call_arguments"
        events = [(f"{event}.delta", {"delta": piece}) for piece in fragments(item[field])]
        return item, {field: "", "status": "in_progress"}, [*events, (f"{event}.done", {field: item[field]})]

    def _snapshot(self, status, **fields):
        """The plan's endpoint leaves the output to the item events."""
        output = [] if self._flavour == PLAN else self._output
        identity = {"id": f"resp_{self._number}", "object": "response", "created_at": 1, "model": self._body["model"]}
        return identity | {"status": status, "output": output, "error": None, "usage": None} | fields

    def _event(self, kind, **fields):
        return frame(f"response.{kind}", sequence_number=next(self._sequence), **fields)


def _raw_reasoning(text, item_id):
    part = {"type": "reasoning_text", "text": text}
    item = {"type": "reasoning", "id": item_id, "summary": [], "content": [part]}
    return item, {"content": []}, _part_events("reasoning_part", "reasoning_text", part, content_index=0)


def _part_events(part_event, text_event, part, **place):
    return [
        (f"{part_event}.added", {"part": part | {"text": ""}, **place}),
        *((f"{text_event}.delta", {"delta": piece, **place}) for piece in fragments(part["text"])),
        (f"{text_event}.done", {"text": part["text"], **place}),
        (f"{part_event}.done", {"part": part, **place}),
    ]


def _find_tool(call, tools):
    """Return the namespace, name and type under which the tool reached the upstream: as is, wrapped or flattened."""
    if not call.declared:
        return call.namespace, call.name, "custom" if isinstance(call.input, str) else "function"
    key = (call.namespace, call.name)
    if key not in tools:
        moved = [(namespace, name) for namespace, name in tools if namespace and name == call.name]
        flat = [name for namespace, name in tools if namespace is None]
        key = moved[0] if len(moved) == 1 else (None, call.wire_name(flat))
    return *key, tools[key]["type"]
