"""A script in the words of the Messages API."""

import json

from tests.standins.anthropic.checks import DEFAULT_ACCOUNT
from tests.standins.anthropic.models import MODELS
from tests.standins.anthropic.prompt import Block, prompt_blocks
from tests.standins.anthropic.shapes import SEARCH_TOOL_TYPE
from tests.standins.anthropic.signatures import sign
from tests.standins.script import (
    Call,
    Cite,
    Cut,
    HttpError,
    Raw,
    Redacted,
    Say,
    Stall,
    Stop,
    StreamError,
    Think,
    Trouble,
    Usage,
    fragments,
)

ERRORS = {
    Trouble.OVERFLOW: (400, "invalid_request_error", "prompt is too long: 1000001 tokens > 1000000 maximum"),
    Trouble.TOO_LARGE: (413, "request_too_large", "Request exceeds the maximum size"),
    Trouble.THROTTLE: (429, "rate_limit_error", "This request would exceed your rate limit"),
    Trouble.OUTAGE: (529, "overloaded_error", "Overloaded"),
    Trouble.BAD_KEY: (401, "authentication_error", "invalid x-api-key"),
    Trouble.NO_CREDIT: (400, "invalid_request_error", "Your credit balance is too low to access the API"),
    Trouble.UNKNOWN_MODEL: (404, "not_found_error", "Not found"),
    Trouble.REJECTED: (400, "invalid_request_error", "Invalid request"),
}
STOP_REASONS = {Stop.FINISHED: "end_turn", Stop.OUTPUT_LIMIT: "max_tokens", Stop.REFUSED: "refusal"}


def http_error(trouble, prose=""):
    status, kind, message = ERRORS[trouble]
    body = {"type": "error", "error": {"type": kind, "message": f"{message} {prose}".strip()}, "request_id": "req_1"}
    return HttpError(status, body, {"retry-after": "1"} if trouble is Trouble.THROTTLE else {})


def stream_frames(reply, body, *, usage=None, number=1, account=DEFAULT_ACCOUNT):
    """Return the SSE frames that answer `body`, as bytes; a scripted Stall stays in its place.

    `number` keeps the ids of one conversation's replies apart. A `stop` that is a string is sent as is.
    """
    usage = usage or Usage()
    message = _Message(reply, body, number, account)
    frames = [_message_start(body, usage, number), _frame("ping")]
    for step in reply.steps:
        match step:
            case Cut():
                return frames
            case StreamError(trouble, prose):
                return [*frames, _frame("error", error=http_error(trouble, prose).body["error"])]
            case Stall():
                frames.append(step)
            case Raw(data):
                frames.append(data)
            case Cite():
                frames += message.search(step)
            case _:
                frames += message.add(step)
    called = reply.calls and reply.stop is Stop.FINISHED
    delta = {"stop_reason": "tool_use" if called else STOP_REASONS.get(reply.stop, reply.stop), "stop_sequence": None}
    final_usage = {"input_tokens": None, "cache_read_input_tokens": None, "output_tokens": usage.output_tokens}
    if searches := sum(isinstance(step, Cite) for step in reply.steps):
        final_usage["server_tool_use"] = {"web_search_requests": searches}
    return [*frames, _frame("message_delta", delta=delta, usage=final_usage), _frame("message_stop")]


class _Message:
    """The reply so far, which each later signature is bound to."""

    def __init__(self, reply, body, number, account):
        self._body, self._number, self._account = body, number, account
        self._prompt = prompt_blocks(body)
        self._written = []
        self._thoughts = sum(isinstance(step, Think | Redacted) for step in reply.steps)
        self._thoughts_written = 0

    def add(self, step):
        return self._block(*self._render(step))

    def search(self, step):
        if not any(tool.get("type") == SEARCH_TOOL_TYPE for tool in self._body.get("tools", [])):
            raise LookupError("the script searches the web, which the request does not allow")
        use_id, page = f"srvtoolu_{self._number}_{len(self._written)}", {"url": step.url, "title": step.title}
        use = {"type": "server_tool_use", "id": use_id, "name": "web_search", "input": {}}
        found = [{"type": "web_search_result", **page, "encrypted_content": "opaque"}]
        citation = {"type": "web_search_result_location", **page, "cited_text": step.text, "encrypted_index": "opaque"}
        cited = [{"type": "citations_delta", "citation": citation}, *_deltas("text_delta", "text", step.text)]
        return [
            *self._block(use, _deltas("input_json_delta", "partial_json", '{"query": "words"}'), {}),
            *self._block({"type": "web_search_tool_result", "tool_use_id": use_id, "content": found}, [], {}),
            *self._block({"type": "text", "text": "", "citations": []}, cited, {"text": step.text}),
        ]

    def _block(self, start, deltas, finished):
        index = len(self._written)
        self._written.append(Block("assistant", "", start | finished))
        return [
            _frame("content_block_start", index=index, content_block=start),
            *(_frame("content_block_delta", index=index, delta=delta) for delta in deltas),
            _frame("content_block_stop", index=index),
        ]

    def _render(self, step):
        """Return the block as it starts, its deltas, and the fields that the deltas add up to."""
        match step:
            case Say(text):
                return {"type": "text", "text": ""}, _deltas("text_delta", "text", text), {"text": text}
            case Think(text):
                shown = text if self._shows_thinking() else ""
                signature = self._sign(shown)
                deltas = _deltas("thinking_delta", "thinking", shown)
                deltas.append({"type": "signature_delta", "signature": signature})
                start = {"type": "thinking", "thinking": "", "signature": ""}
                return start, deltas, {"thinking": shown, "signature": signature}
            case Redacted():
                return {"type": "redacted_thinking", "data": self._sign("")}, [], {}
            case Call():
                name = step.wire_name([tool["name"] for tool in self._body.get("tools", [])])
                call_id = step.id or f"toolu_{self._number}_{len(self._written)}"
                arguments = "" if step.arguments() == "{}" else step.arguments()
                start = {"type": "tool_use", "id": call_id, "name": name, "input": {}}
                return start, _deltas("input_json_delta", "partial_json", arguments), {"input": _parsed(arguments)}
        raise TypeError(f"not a script step: {step!r}")

    def _shows_thinking(self):
        model = MODELS.get(self._body["model"])
        default = "summarized" if model and "enabled" in model.thinking_types else "omitted"
        return self._body.get("thinking", {}).get("display", default) == "summarized"

    def _sign(self, text):
        place = self._thoughts_written
        self._thoughts_written += 1
        before = self._prompt + self._written
        return sign(text, before, self._account, message=self._number, place=place, siblings=self._thoughts)


def _message_start(body, usage, number):
    first_usage = {
        "input_tokens": usage.input_tokens - usage.cached_tokens - usage.cache_write_tokens,
        "cache_creation_input_tokens": usage.cache_write_tokens,
        "cache_read_input_tokens": usage.cached_tokens,
        "output_tokens": 1,
        "service_tier": "standard",
    }
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": body["model"], "content": []}
    return _frame("message_start", message=message | {"stop_reason": None, "stop_sequence": None, "usage": first_usage})


def _deltas(kind, field, text):
    return [{"type": kind, field: fragment} for fragment in fragments(text)]


def _parsed(arguments):
    try:
        return json.loads(arguments)
    except ValueError:
        return {}


def _frame(kind, **fields):
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n".encode()
