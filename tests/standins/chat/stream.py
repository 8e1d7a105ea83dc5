"""A script in the words of each Chat server, quirks included."""

import json

from tests.standins.chat.checks import SEARCH_TOOL
from tests.standins.chat.dialects import DIALECTS
from tests.standins.chat.errors import http_error
from tests.standins.chat.quirks import thinking_config
from tests.standins.chat.signatures import encrypted_reasoning, reasoning_format, signature, signed_call_prefix
from tests.standins.script import Call, Cite, Cut, Raw, Redacted, Say, Stall, Stop, StreamError, Think, Usage, fragments

DONE = b"data: [DONE]\n\n"
FINISH_REASONS = {Stop.FINISHED: "stop", Stop.OUTPUT_LIMIT: "length", Stop.REFUSED: "content_filter"}


def stream_frames(reply, body, dialect="vllm", *, usage=None, number=1):
    """Return the SSE frames that answer `body`, as bytes; a scripted Stall stays in its place.

    `number` keeps the ids of one conversation's replies apart. A `stop` that is a string is sent as is.
    """
    stream = _Stream(body, dialect, number)
    frames = [b": OPENROUTER PROCESSING\n\n"] if dialect == "openrouter" else []
    frames.append(stream.chunk({"role": "assistant", "content": None if dialect == "llamacpp" else ""}))
    for step in reply.steps:
        match step:
            case Cut():
                return frames
            case StreamError():
                return frames + stream.error(step)
            case Stall():
                frames.append(step)
            case Raw(data):
                frames.append(data)
            case _:
                frames += map(stream.chunk, stream.deltas(step))
    return frames + stream.ending(reply, usage or Usage())


class _Stream:
    def __init__(self, body, dialect, number):
        self._body, self._dialect, self._number = body, dialect, number
        self._traits = DIALECTS[dialect]
        self._calls = 0
        self._details = 0
        self._in_thought = False
        self._has_answered = False

    def chunk(self, delta, finish_reason=None, **fields):
        return self._frame(choices=[{"index": 0, "delta": delta, "finish_reason": finish_reason}], **fields)

    def deltas(self, step):
        deltas = self._deltas(step)
        if deltas and isinstance(step, Say | Call):
            self._has_answered = True
            deltas[0] = self._closing_thought(deltas[0])
        return deltas

    def _closing_thought(self, delta):
        """Gemini's closing tag opens the first delta that is no thought."""
        was_in_thought, self._in_thought = self._in_thought, False
        return delta | {"content": "</thought>" + delta.get("content", "")} if was_in_thought else delta

    def _deltas(self, step):
        match step:
            case Say(text) if self._traits.lists_content and text:
                first, *rest = fragments(text)
                return [{"content": [{"type": "text", "text": first}]}, *({"content": part} for part in rest)]
            case Say(text):
                nulls = {"reasoning_content": None} if self._dialect == "deepseek" else {}
                return [{"content": fragment, **nulls} for fragment in fragments(text)]
            case Cite(text, url, title) if any(tool["type"] == SEARCH_TOOL for tool in self._body.get("tools", [])):
                citation = {"url": url, "title": title, "content": text}
                return [{"content": text, "annotations": [{"type": "url_citation", "url_citation": citation}]}]
            case Think(text):
                return self._reasoning(text)
            case Redacted() if self._dialect == "openrouter":
                self._details += 1
                return [self._detail(type="reasoning.encrypted", data=encrypted_reasoning(self._body))]
            case Redacted():
                return []
            case Call():
                return [{"tool_calls": [part]} for part in self._call_parts(step)]
        raise TypeError(f"not a script step: {step!r}")

    def error(self, step):
        body = http_error(self._dialect, step.trouble, step.prose).body
        match self._dialect:
            case "ollama":
                return [self.chunk({"content": ""})]
            case "openrouter":
                return [self.chunk({"content": ""}, "error", **body)]
            case "gemini":
                return [_data(body[0])]
            case "mistral":
                return [self.chunk({"content": ""}, "error")]
        return [_data(body), DONE]

    def ending(self, reply, usage):
        called = reply.calls and reply.stop is Stop.FINISHED and not self._traits.whole_calls
        finish = self._closing_thought({}), "tool_calls" if called else FINISH_REASONS.get(reply.stop, reply.stop)
        if not (self._traits.always_reports_usage or self._body.get("stream_options", {}).get("include_usage")):
            return [self.chunk(*finish), DONE]
        if self._traits.usage_with_finish:
            return [self.chunk(*finish, usage=self._usage(usage)), DONE]
        return [self.chunk(*finish), self._frame(choices=[], usage=self._usage(usage)), DONE]

    def _reasoning(self, text):
        field = self._traits.reasoning_field
        if self._dialect == "gemini":
            return self._tagged_thought(text)
        if self._traits.lists_content:
            parts = [{"type": "text", "text": fragment} for fragment in fragments(text)]
            return [{"content": [{"type": "thinking", "thinking": [part]}]} for part in parts]
        if self._dialect != "openrouter":
            return [{"content": None, field: fragment} for fragment in fragments(text)]
        self._details += 1
        deltas = [{field: part, **self._detail(type="reasoning.text", text=part)} for part in fragments(text)]
        return [*deltas, self._detail(type="reasoning.text", signature=signature(self._body, text))]

    def _tagged_thought(self, text):
        """Gemini tells its thoughts only when asked, and only before its answer."""
        if not text or self._has_answered or not (thinking_config(self._body) or {}).get("include_thoughts"):
            return []
        first, *rest = fragments(text)
        opening, self._in_thought = "" if self._in_thought else "<thought>", True
        return [{"content": part, "extra_content": {"google": {"thought": True}}} for part in (opening + first, *rest)]

    def _detail(self, **fields):
        return {"reasoning_details": [{**fields, "format": reasoning_format(self._body), "index": self._details - 1}]}

    def _call_parts(self, call):
        index = self._calls
        self._calls += 1
        name = call.wire_name([tool["function"]["name"] for tool in self._body.get("tools", [])])
        head = {"id": self._call_id(index) if call.id is None else call.id, "type": "function"}
        whole = head | {"function": {"name": name, "arguments": call.arguments()}}
        if self._dialect == "gemini":
            signed = {"extra_content": {"google": {"thought_signature": signature(self._body, name)}}}
            return [whole | signed if index == 0 else whole]
        if self._traits.whole_calls:
            return [whole | {"index": 0}]
        if self._dialect == "mistral" or (self._dialect == "zai" and not self._body.get("tool_stream")):
            return [whole | {"index": index}]
        repeated = {"lmstudio": head, "qwen": {"id": ""}}.get(self._dialect, {})
        rest = [{"index": index, **repeated, "function": {"arguments": part}} for part in fragments(call.arguments())]
        return [head | {"index": index, "function": {"name": name, "arguments": ""}}, *rest]

    def _call_id(self, index):
        if self._dialect == "mistral":
            return f"c{self._number:05}{index:03}"
        prefix = signed_call_prefix(self._body) if self._details else "call_"
        return f"{prefix}{self._number}_{index}"

    def _usage(self, usage):
        counts = {
            "prompt_tokens": usage.input_tokens,
            "completion_tokens": usage.output_tokens,
            "total_tokens": usage.input_tokens + usage.output_tokens,
        }
        if self._dialect == "moonshot":
            counts["cached_tokens"] = usage.cached_tokens
        elif self._traits.reports_cache:
            counts["prompt_tokens_details"] = {"cached_tokens": usage.cached_tokens}
        if self._dialect == "deepseek":
            counts["prompt_cache_hit_tokens"] = usage.cached_tokens
        if self._dialect == "openrouter":
            counts["prompt_tokens_details"]["cache_write_tokens"] = usage.cache_write_tokens
            counts["cost"] = 0.001
        return counts

    def _frame(self, **fields):
        head = {"id": f"chatcmpl-{self._number}", "object": "chat.completion.chunk", "created": 1}
        return _data({**head, "model": self._body["model"], **fields})


def _data(value):
    return f"data: {json.dumps(value)}\n\n".encode()
