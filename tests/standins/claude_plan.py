"""The service behind the Claude Code CLI: the Messages API, reached with a subscription login.

It keeps every check of the Anthropic stand-in and allows only what the CLI's beta headers add to them.
"""

import json
from dataclasses import dataclass, replace

from tests.standins import base
from tests.standins.anthropic import MODELS, AnthropicStandIn, Model, check_request, stream_frames
from tests.standins.anthropic.prompt import message_blocks
from tests.standins.base import require
from tests.standins.script import HttpError, Trouble

LOGIN_TOKEN = "dummy-subscription-token"

OPUS = "claude-opus-5-6"
FABLE = "claude-fable-5-2"  # The only model that offers fast mode.
SONNET = "claude-sonnet-5-6"
HAIKU = "claude-haiku-5-5"
SMALL_WINDOW_MODEL = "claude-haiku-4-5-20251001"
PLAN_MODELS = MODELS | {name: Model(name) for name in (FABLE, SONNET, HAIKU)}

UNIFIED = "anthropic-ratelimit-unified"


@dataclass(frozen=True)
class Window:
    """One of the plan's allowances. `used` runs from 0 to 1; `reset` is in Unix seconds."""

    used: float
    reset: int


def limit_headers(five_hour, weekly):
    """Report both windows of a plan that still has room."""
    headers = {"status": "allowed", "representative-claim": "five_hour", "reset": five_hour.reset}
    for name, window in (("5h", five_hour), ("7d", weekly)):
        headers |= {f"{name}-status": "allowed", f"{name}-utilization": window.used, f"{name}-reset": window.reset}
    return unified(headers)


def unified(headers):
    return {f"{UNIFIED}-{name}": value for name, value in headers.items()}


def api_error(status, kind, message, headers=None):
    return HttpError(status, {"type": "error", "error": {"type": kind, "message": message}}, headers or {})


def limit_reached(window, reset=None, prose="Limit reached"):
    """A 429 that names the spent window: `five_hour` or `seven_day`."""
    headers = {"status": "rejected", "representative-claim": window} | ({"reset": reset} if reset else {})
    return api_error(429, "rate_limit_error", prose, unified(headers))


class ClaudePlanStandIn(AnthropicStandIn):
    """`origin` is the CLI's ANTHROPIC_BASE_URL. `headers` go out with every 200."""

    def __init__(self):
        super().__init__(key=LOGIN_TOKEN, models=PLAN_MODELS)
        self._server.RequestHandlerClass = _Handler

    def reset(self):
        super().reset()
        self.headers = {}
        self.before_message_stop = None  # A Stall, to show what happens on the `message_delta` alone.
        self.other_posts = []  # Such as token counting.
        self.tunnels = []  # The hosts that the CLI tried to reach through this server as its proxy.

    def check(self, request):
        self._check_credentials(request.headers)
        check_request(_without_betas(request), request.headers, models=self.models, account=self.key)
        require(request.body.get("speed") != "fast" or request.body["model"] == FABLE, "speed: not on this model")

    def measure(self, request, reply):
        return super().measure(replace(request, body=_without_betas(request)), reply)

    def frames(self, request, reply):
        # Checked only here: the CLI repeats a 404 without streaming, and a script may answer that with an error.
        require(request.body.get("stream"), "the CLI fell back to a request that does not stream")
        body = _without_betas(request)
        start, *rest, last = stream_frames(reply, body, usage=request.usage, number=request.number, account=self.key)
        stalls = [self.before_message_stop] if self.before_message_stop else []
        return [_with_speed(start, request.body.get("speed", "standard")), *rest, *stalls, last]

    def _check_credentials(self, headers):
        require("x-api-key" not in headers, "an API key was sent beside the login", Trouble.BAD_KEY)
        require(headers.get("authorization") == f"Bearer {self.key}", "not the subscription login", Trouble.BAD_KEY)
        require("oauth-" in headers.get("anthropic-beta", ""), "a login needs the oauth beta", Trouble.BAD_KEY)


def process_of(request):
    """Return an id that differs between CLI processes."""
    return request.headers["x-claude-code-session-id"]


def texts(request):
    """Return every text of the conversation in order, tool results included."""
    parts = [part for block in message_blocks(request.body) for part in (block.content, *block.nested)]
    return [part["text"] for part in parts if part["type"] == "text"]


def blocks(request, kind):
    return [block.unmarked for block in message_blocks(request.body) if block.type == kind]


def system_prompt(request):
    return request.body["system"][-1]["text"]


def _without_betas(request):
    """Return the plain Messages request, having checked that each extension comes with its beta header."""
    body = dict(request.body)

    def needs(beta, field):
        require(beta in request.headers.get("anthropic-beta", ""), f"{field}: Extra inputs are not permitted")

    if body.pop("context_management", None):
        needs("context-management-", "context_management")
    if "speed" in body:
        needs("fast-mode-", "speed")
    if any("output_config" in message for message in body["messages"]):
        needs("per-turn-control-", "messages.output_config")
        # An effort that travels in a message is no part of the cached prefix before it.
        body["output_config"] = {key: value for key, value in body.get("output_config", {}).items() if key != "effort"}
        body["messages"] = [
            {"role": message["role"], "content": message["content"]}
            for message in body["messages"]
            if message["content"] or "output_config" not in message
        ]
    return body


def _with_speed(message_start, speed):
    head, _, data = message_start.partition(b"data: ")
    event = json.loads(data)
    event["message"]["usage"]["speed"] = speed
    return b"%sdata: %s\n\n" % (head, json.dumps(event).encode())


class _Handler(base._Handler):
    def do_HEAD(self):
        self._send_head(200, {"content-length": 0})

    def do_CONNECT(self):
        self.standin.tunnels.append(self.path)
        self._send_head(403, {"content-length": 0})

    def do_POST(self):
        if self.path.partition("?")[0] != "/v1/messages":
            self.standin.other_posts.append(self.path)
        super().do_POST()

    def _send_head(self, status, headers):
        super()._send_head(status, (self.standin.headers if status == 200 else {}) | headers)
