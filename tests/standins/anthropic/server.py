"""The Anthropic stand-in on a socket."""

from dataclasses import replace

from tests.standins.anthropic.cache import PromptCache
from tests.standins.anthropic.checks import DEFAULT_ACCOUNT, check_request, check_version
from tests.standins.anthropic.models import MODELS
from tests.standins.anthropic.prompt import message_blocks
from tests.standins.anthropic.stream import http_error, stream_frames
from tests.standins.base import StandIn, require
from tests.standins.script import Trouble

# Far below the real limit, so that a client which ignores `has_more` misses models.
LONGEST_PAGE = 3


class AnthropicStandIn(StandIn):
    inference_path = "/messages"

    def __init__(self, key=DEFAULT_ACCOUNT, models=MODELS):
        self.key = key
        self.models = dict(models)
        super().__init__()

    def reset(self):
        super().reset()
        self._cache = PromptCache()

    def check(self, request):
        self._check_credentials(request.headers)
        check_request(request.body, request.headers, models=self.models, account=self.key)
        require(request.body.get("stream"), "this stand-in only streams")

    def measure(self, request, reply):
        usage = self._cache.serve(request.body, self.models[request.body["model"]])
        input_tokens = max(usage.input_tokens, reply.input_tokens or 0)
        return replace(usage, input_tokens=input_tokens, output_tokens=reply.output_tokens)

    def frames(self, request, reply):
        return stream_frames(reply, request.body, usage=request.usage, number=request.number, account=self.key)

    def error(self, trouble, prose):
        return http_error(trouble, prose)

    def images(self, request):
        return [image["data"] for block in message_blocks(request.body) for image in block.images]

    def lookup(self, path, query, headers):
        if path != "/v1/models":
            return None
        self._check_credentials(headers)
        check_version(headers)
        limit = int(query.get("limit", 20))
        require(1 <= limit <= 1000, "limit: must be between 1 and 1000")
        ids = list(self.models)
        remaining = ids[ids.index(query["after_id"]) + 1 :] if "after_id" in query else ids
        page = remaining[: min(limit, LONGEST_PAGE)]
        return {
            "data": [self.models[model_id].listing() for model_id in page],
            "has_more": len(remaining) > len(page),
            "first_id": page[0] if page else None,
            "last_id": page[-1] if page else None,
        }

    def _check_credentials(self, headers):
        presented = headers.get("x-api-key") or headers.get("authorization", "").removeprefix("Bearer ")
        require(presented == self.key, "the key is wrong or missing", Trouble.BAD_KEY)
        require("origin" not in headers, "CORS requests are not allowed", Trouble.BAD_KEY)
