"""One request to each CLI, as a new session's seed, and what the CLI prints for a scripted answer.

The tests in `end_to_end` run the real CLIs. Here a request is held to the rules of the API behind the CLI.
"""

import json

import msgspec

from tests.harness.trip import messages_in
from tests.properties.answers import Offered
from tests.properties.http_upstreams import without_markers
from tests.standins import anthropic, chat
from tests.standins.base import require
from tests.standins.copilot.server import ERRORS as COPILOT_ERRORS
from tests.standins.script import Call, Cut, Say, Stop, StreamError, Think, fragments
from translate.core import jsontext
from translate.upstreams.claude import lines, tool_server
from translate.upstreams.claude import prompt as claude_prompt
from translate.upstreams.claude.reader import ClaudeReader
from translate.upstreams.copilot import launch, rpc
from translate.upstreams.copilot import prompt as copilot_prompt
from translate.upstreams.copilot.reader import CopilotReader
from translate.upstreams.sessions.continuation import seed


def _as_sent(value):
    return msgspec.json.decode(jsontext.encode(value))


class CliUpstream:
    def answer(self, trip, chunks):
        trip.answer_cli("scripted", self.new_reader(), messages_in(self.new_framing(), chunks))


class Claude(CliUpstream):
    new_framing = lines.Lines
    last_word = b'"type": "message_delta"'

    def __init__(self, translation, flavour, token):
        self.request = request = translation.render_session()
        tools = [
            {"name": tool_server.SERVER_PREFIX + tool["name"], "description": tool["description"]}
            | {"input_schema": tool["inputSchema"]}
            for tool in map(tool_server.declaration, request.toolbox.functions)
        ]
        message = json.loads(lines.user(claude_prompt.content(request, seed(request)), "id"))["message"]
        settings = {
            "model": anthropic.OPUS,
            "max_tokens": 1000,
            "thinking": {"type": "adaptive", "display": "summarized"},
        }
        self.body = settings | {"system": request.system, "tools": tools, "messages": [message]}

    def new_reader(self):
        return ClaudeReader(self.request, lambda moment: moment)

    def check(self):
        anthropic.check_request(self.body)
        blocks = self.body["messages"][0]["content"]
        require(sum("cache_control" in block for block in blocks) <= 1, "the CLI needs three of the four markers")
        require(all(not block.get("text", "x")[-1].isspace() for block in blocks), "whitespace would defeat the cache")

    def prompt(self):
        blocks = without_markers(self.body["messages"][0]["content"])
        is_closing = blocks[-1]["text"] == "Write the assistant's next turn."
        return [self.body["tools"], self.body["system"], *(blocks[:-1] if is_closing else blocks)]

    def offered(self):
        return [Offered(tool["name"], tool["description"], tool["input_schema"]) for tool in self.body["tools"]]

    def frames(self, script, number):
        printed = [{"type": "system", "subtype": "init", "tools": [tool["name"] for tool in self.body["tools"]]}]
        for frame in anthropic.stream_frames(script, self.body, number=number):
            event = json.loads(frame.partition(b"data: ")[2])
            if event["type"] == "content_block_stop":
                printed.append({"type": "assistant", "message": {"content": []}})
            if event["type"] != "error":
                printed.append({"type": "stream_event", "event": event})
        return [self.framed(json.dumps(line).encode()) for line in printed + self._ending(script)]

    def _ending(self, script):
        mishap = next((step for step in script.steps if isinstance(step, Cut | StreamError)), None)
        if mishap is None:  # After calls the CLI waits for their results.
            return [] if script.calls else [{"type": "result", "subtype": "success", "result": "", "usage": {}}]
        failure, prose = {"api_error": "connection_failed"}, ""
        if isinstance(mishap, StreamError):
            error = anthropic.http_error(mishap.trouble, mishap.prose)
            failure = {"api_error_status": error.status, "api_error_type": error.body["error"]["type"]}
            prose = f"API Error: {json.dumps(error.body)}"
        return [
            {"type": "stream_event", "event": {"type": "message_stop"}},  # The CLI makes this one up.
            {"type": "assistant", "error": "unknown", "message": {"content": [{"text": prose}]}, **failure},
            {"type": "result", "subtype": "success", "is_error": True, "result": prose, "errors": [prose]},
        ]

    @staticmethod
    def framed(data):
        return data + b"\n"


class Copilot(CliUpstream):
    new_framing = rpc.Frames
    last_word = b'"model.call_final_result"'

    def __init__(self, translation, flavour, token):
        self.request = request = translation.render_session()
        self._session = _as_sent(launch.open_session(request, "id", "config", "work")[0].params)
        self._delivery = copilot_prompt.delivery(request, seed(request), "id", {})
        ((sending,),) = self._delivery.stages
        self._messages = _as_sent(sending.params)["messages"]

    def new_reader(self):
        return CopilotReader(self.request)

    def check(self):
        messages = [{"role": "system", "content": self._session["systemMessage"]["content"]}]
        for message in self._messages:
            require(message["prompt"].strip(), "the prompt is empty")
            files = [self._delivery.files[attachment["path"]] for attachment in message.get("attachments", [])]
            parts = [{"type": "image_url", "image_url": {"url": file.url}} for file in files]
            text = message["prompt"]
            messages.append({"role": "user", "content": [{"type": "text", "text": text}, *parts] if parts else text})
        tools = [{"type": "function", "function": tool} for tool in self._session["tools"]]
        chat.check_request({"model": "model", "messages": messages, **({"tools": tools} if tools else {})})

    def prompt(self):
        return [self._session["tools"], self._session["systemMessage"], *self._messages]

    def offered(self):
        return [Offered(tool["name"], tool["description"], tool["parameters"]) for tool in self._session["tools"]]

    def frames(self, script, number):
        events = ({"type": kind, "data": data} for kind, data in self._events(script, number))
        return [self.framed(json.dumps({"method": "session.event", "params": {"event": e}}).encode()) for e in events]

    def _events(self, script, number):
        yield "model.call_start", {}
        messages, calls = [], []
        for place, step in enumerate(script.steps):
            name = f"id_{number}_{place}"
            match step:
                case Think(text):
                    for piece in fragments(text):
                        yield "assistant.reasoning_delta", {"reasoningId": name, "deltaContent": piece}
                case Say(text):
                    yield "assistant.message_start", {"messageId": name}
                    for piece in fragments(text):
                        yield "assistant.message_delta", {"messageId": name, "deltaContent": piece}
                    messages.append({"messageId": name, "content": text})
                case Call():
                    for piece in fragments(step.arguments()):
                        yield "assistant.tool_call_delta", {"toolCallId": name, "inputDelta": piece}
                    calls.append({"toolCallId": name, "name": step.name, "arguments": step.input})
                case Cut():
                    yield "model.call_failure", {"failureKind": "transport"}
                    return
                case StreamError(trouble, prose):
                    yield from _copilot_failure(trouble, prose)
                    return
        reason = {Stop.OUTPUT_LIMIT: "length", Stop.REFUSED: "content_filter"}.get(script.stop, "stop")
        counts = {"inputTokens": 10, "outputTokens": 5, "numToolCalls": len(calls), "copilotUsage": {"totalNanoAiu": 1}}
        yield "assistant.usage", {"model": self._session["model"], "finishReason": reason, **counts}
        for message in [*messages, {"messageId": f"calls_{number}", "toolRequests": calls}]:
            yield "assistant.message", message
        yield "model.call_final_result", {"result": "success"}
        for call in calls:
            ids = {"requestId": f"request_{call['toolCallId']}", "toolCallId": call["toolCallId"]}
            yield "external_tool.requested", {**ids, "toolName": call["name"]}
        if not calls:
            yield "session.idle", {}

    @staticmethod
    def framed(data):
        return b"Content-Length: %d\r\n\r\n%b" % (len(data), data)


def _copilot_failure(trouble, prose):
    status, code, words = COPILOT_ERRORS[trouble]
    message = f"{words} {prose}"
    error = json.dumps({"message": message, "code": code})
    yield "model.call_failure", {"statusCode": status, "errorCode": code, "errorMessage": error}
    yield (
        "session.error",
        {"errorType": "rate_limit" if status == 429 else "query", "errorCode": code, "message": message},
    )
