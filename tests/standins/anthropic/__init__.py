"""A strict stand-in for the Anthropic Messages API.

`check_request` and `stream_frames` need no socket.
"""

from tests.standins.anthropic.cache import PromptCache
from tests.standins.anthropic.checks import check_request
from tests.standins.anthropic.models import HAIKU, MODELS, OPUS, SONNET, Model
from tests.standins.anthropic.server import AnthropicStandIn
from tests.standins.anthropic.stream import http_error, stream_frames

__all__ = [
    "HAIKU",
    "MODELS",
    "OPUS",
    "SONNET",
    "AnthropicStandIn",
    "Model",
    "PromptCache",
    "check_request",
    "http_error",
    "stream_frames",
]
