"""The three wire formats behind the Copilot service, each borrowed from the stand-in for that vendor's own API."""

import json
from dataclasses import replace

from tests.standins import anthropic, chat, responses
from tests.standins.anthropic.prompt import message_blocks
from tests.standins.chat.checks import image_urls
from tests.standins.copilot.account import CLAUDE, MODELS
from tests.standins.responses.checks import prompt_of
from tests.standins.script import Usage


class ClaudeWire:
    _model = replace(anthropic.MODELS[anthropic.SONNET], id=CLAUDE)

    def __init__(self):
        self._cache = anthropic.PromptCache()

    def check(self, request):
        anthropic.check_request(request.body, request.headers, models={CLAUDE: self._model})

    def measure(self, request):
        return self._cache.serve(request.body, self._model)

    def frames(self, request, reply):
        return anthropic.stream_frames(reply, request.body, usage=request.usage, number=request.number)

    def images(self, request):
        return [image["data"] for block in message_blocks(request.body) for image in block.images]

    def effort(self, request):
        return request.body.get("output_config", {}).get("effort")


class GptWire:
    def check(self, request):
        model = MODELS[request.body["model"]]
        known = {model.id: responses.Model(model.id, efforts=model.efforts)}
        responses.check_request(request.body, models=known)

    def measure(self, request):
        return Usage(len(prompt_of(request.body)) // 4)

    def frames(self, request, reply):
        # A chat may visit the Responses stand-in too, and real call ids do not repeat between services.
        return responses.stream_frames(reply, request.body, usage=request.usage, number=f"copilot{request.number}")

    def images(self, request):
        return [url.partition(",")[2] for url in responses.image_urls(request.body)]

    def effort(self, request):
        return request.body.get("reasoning", {}).get("effort")


class ChatWire:
    _dialect = "vllm"
    _also_known = ("frequency_penalty", "presence_penalty", "snippy", "copilot_cache_control", "refusal")

    def check(self, request):
        def standard(fields):
            return {name: value for name, value in fields if name not in self._also_known}

        chat.check_request(json.loads(request.text, object_pairs_hook=standard), self._dialect)

    def measure(self, request):
        return Usage(len(request.text) // 4)

    def frames(self, request, reply):
        return chat.stream_frames(reply, request.body, self._dialect, usage=request.usage, number=request.number)

    def images(self, request):
        return [url.partition(",")[2] for message in request.body["messages"] for url in image_urls(message)]

    def effort(self, request):
        return request.body.get("reasoning_effort")
