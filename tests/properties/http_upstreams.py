"""One request to each kind of HTTP upstream, with the stand-in's judgement of it and its answer."""

import json

from tests.properties.answers import Offered
from tests.standins import anthropic, chat, responses
from tests.standins.script import Call, Think
from translate.upstreams.chat.replay import NO_REASONING
from translate.upstreams.credentials import Access


def without_markers(blocks):
    return [{key: value for key, value in block.items() if key != "cache_control"} for block in blocks]


def assert_extends(before, after, variant):
    """A later prompt repeats an earlier one. Where user messages merge, the last may have grown at its end."""
    after = after[: len(before)]
    merges = variant.route == "chat-completions" or variant.flavour == responses.PLAIN
    if merges and before and isinstance(before[-1], dict) and before[-1].get("role") == "user":
        (*before, old), (*after, new) = before, after
        assert new["role"] == "user" and pieces(new)[: len(pieces(old))] == pieces(old), variant
    assert json.dumps(after) == json.dumps(before), variant


def pieces(message):
    """A message's characters and images, less the line breaks that join its texts."""
    parts = [{"text": message["content"]}] if isinstance(message["content"], str) else message["content"]
    return [piece for part in parts for piece in (part["text"].replace("\n", "") if "text" in part else [part])]


class HttpUpstream:
    """`last_word` is in the frame after which an answer is known to be whole."""

    def __init__(self, translation, flavour, token):
        self.flavour = flavour
        self.exchange = translation.render_http(Access(token, "the-account"))
        self.body = json.loads(self.exchange.body.decode())

    def answer(self, trip, chunks):
        trip.answer_http(chunks)

    @staticmethod
    def framed(data):
        return b"data: %b\n\n" % data


class Anthropic(HttpUpstream):
    last_word = b"event: message_stop\n"

    def check(self):
        anthropic.check_request(self.body, self.exchange.headers)

    def prompt(self):
        fixed = [without_markers(self.body.get(key, [])) for key in ("tools", "system")]
        return [fixed, *((message["role"], without_markers(message["content"])) for message in self.body["messages"])]

    def offered(self):
        tools = self.body.get("tools", [])  # A damaged request is forwarded as it is, and may lack a schema.
        return [Offered(t["name"], t.get("description", ""), t.get("input_schema", {})) for t in tools]

    def frames(self, script, number):
        return anthropic.stream_frames(script, self.body, number=number)

    def error(self, trouble, prose):
        return anthropic.http_error(trouble, prose)

    def model_steps(self):
        for block in (
            b for message in self.body["messages"] if message["role"] == "assistant" for b in message["content"]
        ):
            if block["type"] == "tool_use":
                yield Call(block["name"], block["input"], declared=False)
            elif block["type"] != "redacted_thinking":
                yield block["text"] if block["type"] == "text" else Think(block["thinking"])


class Chat(HttpUpstream):
    last_word = b'"finish_reason": "'

    def check(self):
        chat.check_request(self.body, self.flavour)

    def prompt(self):
        return [self.body.get("tools"), *self.body["messages"]]

    def offered(self):
        return [Offered(**tool["function"]) for tool in self.body.get("tools", [])]

    def frames(self, script, number):
        return chat.stream_frames(script, self.body, self.flavour, number=number)

    def error(self, trouble, prose):
        return chat.http_error(self.flavour, trouble, prose)

    def model_steps(self):
        for message in (message for message in self.body["messages"] if message["role"] == "assistant"):
            reasoning = message.get("reasoning") or message.get("reasoning_content") or ""
            yield Think("" if reasoning == NO_REASONING else reasoning)
            content = message.get("content", "")
            for part in [{"text": content}] if isinstance(content, str) else content:
                yield Think(part["thinking"][0]["text"]) if "thinking" in part else part["text"]
            for function in (call["function"] for call in message.get("tool_calls", [])):
                yield Call(function["name"], json.loads(function["arguments"]), declared=False)


class Responses(HttpUpstream):
    last_word = b"event: response.completed\n"

    def check(self):
        responses.check_request(self.body, self.flavour)

    def prompt(self):
        return [self.body.get("tools"), self.body.get("instructions"), *self.body["input"]]

    def offered(self):
        return [
            Offered(name, tool.get("description", ""), tool.get("parameters", {}), group, tool["type"] == "custom")
            for (group, name), tool in responses.declared_tools(self.body).items()
        ]

    def frames(self, script, number):
        return responses.stream_frames(script, self.body, self.flavour, number=number)

    def error(self, trouble, prose):
        return responses.http_error(self.flavour, trouble, prose)

    def model_steps(self):
        for item in self.body["input"]:
            if item["type"] == "reasoning":
                yield from (Think(part["text"]) for part in item.get("content") or item["summary"])
            elif item["type"].endswith("_call"):
                given = item["input"] if "input" in item else json.loads(item["arguments"])
                yield Call(item["name"], given, item.get("namespace"), declared=False)
            elif item.get("role") == "assistant":
                yield from (part["text"] for part in item["content"])
