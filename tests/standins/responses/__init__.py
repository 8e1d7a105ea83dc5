"""A strict stand-in for the Responses API, in three flavours.

- `API`: OpenAI's ordinary endpoint, reached with a key.
- `PLAN`: the same endpoint reached with a ChatGPT login, which takes less.
- `PLAIN`: a local server that knows only messages and flat functions.

`check_request` and `stream_frames` need no socket.
"""

from tests.standins.responses.checks import check_request, image_urls
from tests.standins.responses.errors import error_body, http_error
from tests.standins.responses.flavours import API, DEFAULT_ACCOUNT, PLAIN, PLAN
from tests.standins.responses.models import CODE_MODE_GPT, GPT, HIDDEN_GPT, LOCAL, MODELS, SMALL_GPT, Model
from tests.standins.responses.server import TURN_STATE, ResponsesStandIn
from tests.standins.responses.stream import Search, frame, stream_frames
from tests.standins.responses.tools import declared_tools

__all__ = [
    "API",
    "CODE_MODE_GPT",
    "DEFAULT_ACCOUNT",
    "GPT",
    "HIDDEN_GPT",
    "LOCAL",
    "MODELS",
    "PLAIN",
    "PLAN",
    "SMALL_GPT",
    "TURN_STATE",
    "Model",
    "ResponsesStandIn",
    "Search",
    "check_request",
    "declared_tools",
    "error_body",
    "frame",
    "http_error",
    "image_urls",
    "stream_frames",
]
