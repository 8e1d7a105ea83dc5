"""A strict stand-in for Chat Completions, as eleven servers really serve it.

`check_request` and `stream_frames` need no socket.
"""

from tests.standins.chat.checks import check_request
from tests.standins.chat.dialects import DIALECTS, WINDOW
from tests.standins.chat.errors import http_error
from tests.standins.chat.prompts import reasoning_and_text, without_markers
from tests.standins.chat.server import ChatStandIn
from tests.standins.chat.stream import stream_frames

__all__ = [
    "DIALECTS",
    "WINDOW",
    "ChatStandIn",
    "check_request",
    "http_error",
    "reasoning_and_text",
    "stream_frames",
    "without_markers",
]
