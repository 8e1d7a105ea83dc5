"""A strict stand-in for the issuer behind Sign in with ChatGPT.

A refresh token works once. Presenting it again ends the login, access tokens included.
"""

import base64
import functools
import hashlib
import json
import re
import secrets
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey

from tests.standins.base import POLL_SECONDS, Refusal, require
from tests.standins.script import HttpError, Stall

RESOURCE = "https://api.openai.com/v1"
NEW_CLIENT = "dynamic_agent_client"
IDENTITY_SCOPES = "openid profile email offline_access"
ALL_SCOPES = f"{IDENTITY_SCOPES} resource.invoke chatgpt.tokens.use.direct"
AUTHORIZE, TOKEN, REVOKE = "/api/accounts/authorize", "/api/accounts/oauth/token", "/api/accounts/oauth/revoke"
DISCOVERY, KEYS = "/.well-known/openid-configuration", "/.well-known/jwks.json"
PROSE = "words-of-the-issuer"
ABSENT = object()


@dataclass
class Grant:
    """One user's sign-in with one client."""

    user: str
    client_id: str
    scope: str
    refresh_token: str | None = None  # The only one that still works.
    ended: bool = False


@dataclass(frozen=True)
class Rotate:
    """A token request succeeds. Its reply gets these `changes`, and is held at `stall` after the rotation."""

    changes: dict = field(default_factory=dict)
    stall: Stall | None = None
    status: int = 200


@dataclass(frozen=True)
class HangUp:
    """The connection closes before the issuer acts."""


class Issuer:
    """The attributes set in `reset` say what the user does in the browser, and how the issuer misbehaves."""

    def __init__(self):
        self._lock = threading.Lock()
        self.reset()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.issuer = self
        self.url = f"http://127.0.0.1:{self._server.server_address[1]}"
        threading.Thread(target=self._server.serve_forever, args=(POLL_SECONDS,), daemon=True).start()

    def reset(self):
        self.user = "ada"
        self.denies = False
        self.consented_scope = ALL_SCOPES
        self.claim_changes = {}
        self.signing_key = "published"
        self.page_changes = {}  # Joins the discovery document.
        self.outages = set()  # Paths that answer 503.

        self.refusals, self.authorizations, self.token_requests, self.revoked = [], [], [], []
        self.secrets = []  # Every code and token that was handed out.
        self._queue = deque()
        self._clients, self._codes, self._refresh_tokens, self._access_tokens = set(), {}, {}, {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def queue(self, *answers):
        """Each answers one token request: a Rotate, a HangUp, or an HttpError, which spends no token."""
        self._queue.extend(answers)

    def grant(self, user="ada"):
        """Skip the browser: return a new Grant and its token reply."""
        grant = Grant(user, self._register(), ALL_SCOPES)
        return grant, self._issue(grant, {})

    def account_of(self, access_token):
        grant = self._access_tokens.get(access_token)
        return grant.user if grant and not grant.ended and grant.scope == ALL_SCOPES else None

    def answer(self, path, fields):
        """Return the HTTP reply, or None to hang up, and the Stall that holds it."""
        pages = {DISCOVERY: self._discovery, KEYS: self._keys, AUTHORIZE: self._authorize, REVOKE: self._revoke}
        with self._lock:
            try:
                if path in self.outages:
                    return oauth_error(503, "temporarily_unavailable"), None
                require(path == TOKEN or path in pages, f"no page {path}")
                return self._token(fields) if path == TOKEN else (pages[path](fields), None)
            except Refusal as refusal:
                self.refusals.append(str(refusal))
                return oauth_error(400, "invalid_request"), None

    def _discovery(self, _):
        paths = {
            "authorization_endpoint": AUTHORIZE,
            "token_endpoint": TOKEN,
            "revocation_endpoint": REVOKE,
            "jwks_uri": KEYS,
        }
        endpoints = {name: self.url + path for name, path in paths.items()}
        return HttpError(200, {"issuer": self.url} | endpoints | self.page_changes)

    def _keys(self, _):
        return HttpError(200, {"keys": [_key("published").as_dict(private=False)]})

    def _authorize(self, query):
        self.authorizations.append(query)
        is_new = query.get("client_id") == NEW_CLIENT
        require(is_new or query.get("client_id") in self._clients, "unknown client")
        require(bool(query.get("agent_name_hint")) == is_new, "a name goes with the first sign-in only")
        _check_authorization(query)
        callback = {"error": "access_denied", "error_description": PROSE}
        if not self.denies:
            grant = Grant(self.user, self._register() if is_new else query["client_id"], self.consented_scope)
            # The scope on a callback is not the grant.
            callback = {"code": self._secret("code"), "scope": ALL_SCOPES}
            callback |= {"client_id": grant.client_id} if is_new else {}
            self._codes[callback["code"]] = grant, query
        location = f"{query['redirect_uri']}?{urlencode(callback | {'state': query['state']})}"
        return HttpError(302, b"", {"location": location})

    def _token(self, form):
        self.token_requests.append(form)
        require(form.get("resource") == RESOURCE, "wrong resource")
        script = self._queue.popleft() if self._queue else Rotate()
        if not isinstance(script, Rotate):
            return (None if isinstance(script, HangUp) else script), None
        act = self._exchange if form.get("grant_type") == "authorization_code" else self._refresh
        reply = act(form, script.changes)
        return (reply if isinstance(reply, HttpError) else HttpError(script.status, reply)), script.stall

    def _exchange(self, form, changes):
        require(form.get("code") in self._codes, "unknown or spent code")
        grant, query = self._codes.pop(form["code"])
        require(form.get("client_id") == grant.client_id, "the code is another client's")
        require(form.get("redirect_uri") == query["redirect_uri"], "the redirect differs")
        require(43 <= len(form.get("code_verifier", "")) <= 128, "the verifier has the wrong length")
        challenge = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).rstrip(b"=")
        require(challenge.decode() == query["code_challenge"], "the verifier does not match")
        return self._issue(grant, {"id_token": self._id_token(grant, query["nonce"])} | changes)

    def _refresh(self, form, changes):
        require(set(form) == {"grant_type", "client_id", "refresh_token", "resource"}, f"wrong fields {sorted(form)}")
        require(form["grant_type"] == "refresh_token", "unknown grant type")
        grant = self._refresh_tokens.get(form["refresh_token"])
        require(grant and form["client_id"] == grant.client_id, "unknown refresh token")
        if grant.ended:
            return oauth_error(401, "refresh_token_invalidated")
        if form["refresh_token"] != grant.refresh_token:
            grant.ended = True
            self.refusals.append("a refresh token was used twice")
            return oauth_error(401, "refresh_token_reused")
        return self._issue(grant, changes)

    def _revoke(self, form):
        grant = self._refresh_tokens.get(form.get("token"))
        require(grant and form.get("client_id") == grant.client_id, "unknown token")
        require(form.get("token_type_hint") == "refresh_token", "wrong hint")
        grant.ended = True
        self.revoked.append(form["token"])
        return HttpError(200, b"")

    def _issue(self, grant, changes):
        """A reply that a script leaves without a refresh token keeps the old one valid."""
        if "refresh_token" not in changes:
            grant.refresh_token = self._secret("refresh")
            self._refresh_tokens[grant.refresh_token] = grant
        tokens = {"access_token": self._secret("access"), "refresh_token": grant.refresh_token}
        self._access_tokens[tokens["access_token"]] = grant
        return _changed(tokens | {"token_type": "Bearer", "expires_in": 3600, "scope": grant.scope}, changes)

    def _id_token(self, grant, nonce):
        now = int(time.time())
        claims = {"iss": self.url, "aud": [grant.client_id], "sub": grant.user, "email": f"{grant.user}@example.com"}
        claims = _changed(claims | {"iat": now, "exp": now + 3600, "nonce": nonce}, self.claim_changes)
        self.secrets.append(jwt.encode({"alg": "RS256", "kid": "key-1"}, claims, _key(self.signing_key)))
        return self.secrets[-1]

    def _register(self):
        client_id = f"oaiapp_{secrets.token_hex(6)}"
        self._clients.add(client_id)
        return client_id

    def _secret(self, kind):
        self.secrets.append(f"{kind}-{secrets.token_hex(12)}")
        return self.secrets[-1]


def oauth_error(status, code):
    return HttpError(status, {"error": code, "error_description": PROSE})


def _check_authorization(query):
    uuid = r"urn:uuid:[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}"
    patterns = {
        "response_type": "code",
        "ext_agent_host_id": uuid,
        "redirect_uri": r"http://127\.0\.0\.1:\d+/auth/callback",
        "scope": re.escape(ALL_SCOPES),
        "resource": re.escape(RESOURCE),
        "state": ".{20,}",
        "nonce": ".{20,}",
        "code_challenge": r"[\w-]{43}",
        "code_challenge_method": "S256",
    }
    for name, pattern in patterns.items():
        require(re.fullmatch(pattern, query.get(name, "")), f"invalid {name}")


def _changed(fields, changes):
    return {name: value for name, value in (fields | changes).items() if value is not ABSENT}


@functools.cache
def _key(_name):
    return RSAKey.generate_key(2048, {"kid": "key-1"})


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        url = urlsplit(self.path)
        self._answer(url.path, url.query)

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        is_form = self.headers.get("content-type", "").startswith("application/x-www-form-urlencoded")
        self._answer(self.path, body if is_form else "")

    def _answer(self, path, encoded_fields):
        reply, stall = self.server.issuer.answer(path, dict(parse_qsl(encoded_fields)))
        if stall:
            stall.arrive()
            stall.released.wait()
        if reply is None:
            return
        data = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        for name, value in {"content-type": "application/json", "content-length": len(data), **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)
