"""GitHub and the Copilot service, as the real Copilot CLI meets them."""

from tests.standins.copilot.account import CLAUDE, DISABLED, GPT, LOGIN, LOGIN_TOKEN, PLAIN
from tests.standins.copilot.server import NANO_CREDITS_PER_CALL, CopilotStandIn, api_error, quota_header

__all__ = [
    "CLAUDE",
    "DISABLED",
    "GPT",
    "LOGIN",
    "LOGIN_TOKEN",
    "NANO_CREDITS_PER_CALL",
    "PLAIN",
    "CopilotStandIn",
    "api_error",
    "quota_header",
]
