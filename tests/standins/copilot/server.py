"""The GitHub and Copilot APIs on one socket. A model's requests are held to the rules of its vendor's API."""

import json
from dataclasses import replace
from urllib.parse import urlsplit

from tests.standins import base
from tests.standins.base import StandIn, require
from tests.standins.copilot.account import CHAT, LOGIN_TOKEN, MESSAGES, MODELS, RESPONSES, user_record
from tests.standins.copilot.wires import ChatWire, ClaudeWire, GptWire
from tests.standins.script import HttpError, Trouble

NANO_CREDITS_PER_CALL = 250_000_000
CHARGED_EVENTS = (b"event: message_delta\n", b"event: response.completed\n", b"event: response.incomplete\n")

ERRORS = {
    Trouble.OVERFLOW: (400, "model_max_prompt_tokens_exceeded", "prompt token count of 9000 exceeds the limit of 4000"),
    Trouble.TOO_LARGE: (413, "payload_too_large", "The request is too large"),
    Trouble.THROTTLE: (429, "rate_limited", "Too many requests"),
    Trouble.OUTAGE: (503, "service_unavailable", "The service is down"),
    Trouble.BAD_KEY: (401, "unauthorized", "The token is not valid"),
    Trouble.NO_CREDIT: (402, "quota_exceeded", "No quota is left"),
    Trouble.UNKNOWN_MODEL: (400, "model_not_supported", "The model is not supported"),
    Trouble.REJECTED: (400, "invalid_request_body", "The request is not valid"),
}


def api_error(status, code, message, headers=None):
    return HttpError(status, {"error": {"message": message, "code": code}}, headers or {})


def quota_header(percent_left, reset):
    return {"x-quota-snapshot-premium_interactions": f"ent=300&ov=0.0&ovPerm=false&rem={percent_left}&rst={reset}"}


class CopilotStandIn(StandIn):
    """`headers` go out with every 200. `github_status`, when set, is the answer to a look-up of the user."""

    base_path = ""

    def __init__(self):
        super().__init__()
        self._server.RequestHandlerClass = _Handler

    def reset(self):
        super().reset()
        self.headers = {}
        self.github_status = None
        self.other_posts = []  # Such as telemetry or an MCP handshake.
        self.tunnels = []  # The hosts that the CLI tried to reach through this server as its proxy.
        self._wires = {RESPONSES: GptWire(), MESSAGES: ClaudeWire(), CHAT: ChatWire()}

    @property
    def initiators(self):
        """Who asked for each model call. GitHub bills a premium request for every `user`."""
        return [request.headers["x-initiator"] for request in self.requests]

    def check(self, request):
        _check_token(request.headers)
        model = MODELS.get(request.body.get("model"))
        require(model and model.policy == "enabled", "the model is not enabled", Trouble.UNKNOWN_MODEL)
        require(request.headers[":path"] == model.endpoint, "the model is not served at this endpoint")
        require(request.headers.get("x-initiator") in ("user", "agent"), "x-initiator: invalid value")
        require("service_tier" not in request.body, "service_tier is not supported")
        require(self.effort(request) in (None, *model.efforts), "the effort is not supported by this model")
        require(model.vision or not self.images(request), "the model does not accept images")
        self._wire(request).check(request)

    def measure(self, request, reply):
        usage = self._wire(request).measure(request)
        input_tokens = max(usage.input_tokens, reply.input_tokens or 0)
        return replace(usage, input_tokens=input_tokens, output_tokens=reply.output_tokens)

    def frames(self, request, reply):
        return [_with_charge(frame) for frame in self._wire(request).frames(request, reply)]

    def error(self, trouble, prose):
        status, code, message = ERRORS[trouble]
        return api_error(status, code, f"{message} {prose}".strip())

    def images(self, request):
        return self._wire(request).images(request)

    def effort(self, request):
        return self._wire(request).effort(request)

    def lookup(self, path, query, headers):
        if path not in ("/copilot_internal/user", "/models"):
            return None
        _check_token(headers)
        if path == "/models":
            return {"data": [model.listing() for model in MODELS.values()]}
        return user_record(self.origin)

    def _wire(self, request):
        return self._wires[request.headers[":path"]]


def _check_token(headers):
    token = headers.get("authorization", "").rpartition(" ")[2]
    require(token == LOGIN_TOKEN, "the token is not the stored login", Trouble.BAD_KEY)


def _with_charge(frame):
    if not (isinstance(frame, bytes) and frame.startswith(CHARGED_EVENTS)):
        return frame
    head, _, data = frame.partition(b"data: ")
    charge = {"copilot_usage": {"total_nano_aiu": NANO_CREDITS_PER_CALL, "token_details": []}}
    return b"%sdata: %s\n\n" % (head, json.dumps(json.loads(data) | charge).encode())


class _Handler(base._Handler):
    def do_CONNECT(self):
        self.standin.tunnels.append(self.path)
        self._send_head(403, {"content-length": 0})

    def do_GET(self):
        if self.standin.github_status and self.path.startswith("/copilot_internal/user"):
            self._send_json(self.standin.github_status, {"message": "The user cannot be looked up"}, {})
        else:
            super().do_GET()

    def do_POST(self):
        path = urlsplit(self.path).path
        if path in (RESPONSES, MESSAGES, CHAT):
            # The base class knows one inference path, so the real one travels like a header.
            self.headers[":path"], self.path = path, self.standin.inference_path
        else:
            self.standin.other_posts.append(path)
        super().do_POST()

    def _send_head(self, status, headers):
        super()._send_head(status, (self.standin.headers if status == 200 else {}) | headers)
