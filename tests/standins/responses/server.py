"""The Responses stand-in on a socket."""

from os.path import commonprefix

from tests.standins import base
from tests.standins.base import StandIn, require
from tests.standins.responses.checks import check_request, image_urls, prompt_of
from tests.standins.responses.errors import http_error
from tests.standins.responses.flavours import API, DEFAULT_ACCOUNT, PLAIN, PLAN
from tests.standins.responses.models import MODELS, listing
from tests.standins.responses.seals import seal
from tests.standins.responses.stream import stream_frames
from tests.standins.script import Trouble, Usage

TURN_STATE = "x-codex-turn-state"


class ResponsesStandIn(StandIn):
    """The plan's flavour takes the `issuer` whose access tokens it honours."""

    inference_path = "/responses"

    def __init__(self, flavour=API, *, key=DEFAULT_ACCOUNT, issuer=None, models=None):
        self.flavour = flavour
        self.key = key if flavour == API else None
        self.issuer = issuer
        self.models = dict(models or MODELS[flavour])
        super().__init__()
        self._server.RequestHandlerClass = _Handler

    def reset(self):
        super().reset()
        self.served_tier = None  # None serves the tier that was asked for.
        self.extra_headers = {}
        self._previous_prompt = ""

    def check(self, request):
        account = self._account(request.headers)
        check_request(request.body, self.flavour, models=self.models, account=account)
        require(request.body.get("stream"), "this stand-in only streams")
        own_state = seal(account, TURN_STATE) if self.flavour == PLAN else None
        require(request.headers.get(TURN_STATE) in (None, own_state), "the turn state is another account's")

    def measure(self, request, reply):
        """Whatever starts like the previous prompt is a hit, but on the plan only within a named thread."""
        prompt = prompt_of(request.body)
        caches = self.flavour != PLAN or {"session-id", "thread-id"} <= set(request.headers)
        shared = len(commonprefix([prompt, self._previous_prompt])) if caches else 0  # noqa: RUF071
        self._previous_prompt = prompt
        input_tokens = max(len(prompt) // 4, reply.input_tokens or 0)
        return Usage(input_tokens, cached_tokens=shared // 4, output_tokens=reply.output_tokens)

    def frames(self, request, reply):
        served = {"usage": request.usage, "number": request.number, "served_tier": self.served_tier}
        return stream_frames(reply, request.body, self.flavour, account=self._account(request.headers), **served)

    def stream_headers(self, request_headers, usual):
        """The plan's endpoint names no content type."""
        if self.flavour != PLAN:
            return usual | self.extra_headers
        untyped = {name: value for name, value in usual.items() if name != "content-type"}
        return untyped | {TURN_STATE: seal(self._account(request_headers), TURN_STATE)} | self.extra_headers

    def error(self, trouble, prose):
        return http_error(self.flavour, trouble, prose)

    def images(self, request):
        return [url.partition(",")[2] for url in image_urls(request.body)]

    def lookup(self, path, query, headers):
        if path != "/v1/models":
            return None
        self._account(headers)
        return listing(self.flavour, self.models)

    def _account(self, headers):
        presented = headers.get("authorization")
        if self.flavour == PLAN:
            account = self.issuer.account_of((presented or "").removeprefix("Bearer "))
            require(account, "the access token is unknown, expired or without plan usage", Trouble.BAD_KEY)
            return account
        # A keyless server must get no key either: it could only be the gateway's own token.
        require(presented == (self.key and f"Bearer {self.key}"), "the key is wrong or missing", Trouble.BAD_KEY)
        return self.key or PLAIN


class _Handler(base._Handler):
    def _send_head(self, status, headers):
        streams = headers.get("content-type") == "text/event-stream"
        super()._send_head(status, self.standin.stream_headers(self._headers(), headers) if streams else headers)
