"""The Chat stand-in on a socket."""

import json
from os.path import commonprefix

from tests.standins.base import StandIn, require
from tests.standins.chat.checks import check_request, image_urls
from tests.standins.chat.dialects import DIALECTS, WINDOW, listings
from tests.standins.chat.errors import http_error
from tests.standins.chat.prompts import without_markers
from tests.standins.chat.stream import stream_frames
from tests.standins.script import Trouble, Usage


class ChatStandIn(StandIn):
    inference_path = "/chat/completions"

    def __init__(self, dialect="vllm", *, models=None, window=WINDOW, sees_images=True):
        self.dialect = dialect
        self._traits = DIALECTS[dialect]
        self.base_path = self._traits.base_path
        self.key = f"dummy-{dialect}-key" if self._traits.hosted else None
        self.models = list(models or [self._traits.model])
        self.window = window
        self.sees_images = sees_images
        super().__init__()

    def reset(self):
        super().reset()
        self._previous_prompt = ""

    def check(self, request):
        self._check_key(request.headers)
        check_request(request.body, self.dialect, sees_images=self.sees_images, window=self.window)
        model = request.body["model"].removeprefix("models/")
        require(model in self.models, f"no model {model}", Trouble.UNKNOWN_MODEL)
        require(request.body.get("stream"), "this stand-in only streams")

    def measure(self, request, reply):
        """These servers cache without markers: whatever starts like the previous prompt is a hit."""
        prompt = json.dumps([request.body.get("tools"), [*map(without_markers, request.body["messages"])]])
        shared = len(commonprefix([prompt, self._previous_prompt])) if self._traits.reports_cache else 0  # noqa: RUF071
        self._previous_prompt = prompt
        input_tokens = max(len(prompt) // 4, reply.input_tokens or 0)
        return Usage(input_tokens, cached_tokens=shared // 4, output_tokens=reply.output_tokens)

    def frames(self, request, reply):
        return stream_frames(reply, request.body, self.dialect, usage=request.usage, number=request.number)

    def error(self, trouble, prose):
        return http_error(self.dialect, trouble, prose)

    def images(self, request):
        return [url.partition(",")[2] for message in request.body["messages"] for url in image_urls(message)]

    def lookup(self, path, query, headers):
        page = listings(self.dialect, self.models, self.window).get(path)
        if page is not None:
            self._check_key(headers)
        return page

    def _check_key(self, headers):
        expected = self.key and f"Bearer {self.key}"
        # A keyless server must get no key either: it could only be the gateway's own token.
        require(headers.get("authorization") == expected, "the key is wrong or missing", Trouble.BAD_KEY)
