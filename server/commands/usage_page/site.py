"""The page's HTTP server.

Its files hold no data, and are open to all. The data needs a key, which the script gets for the one-time code in the
address's fragment. A code may be seen in a list of processes or a browser's history, and is worthless by then.
"""

import contextlib
import secrets
import socketserver
import threading
from collections.abc import Callable, Mapping
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.parse import parse_qsl

from translate.core.user_error import UserError
from translate.records.page import access

Holder = Literal["browser", "terminal"]

_ASSETS = Path(__file__).with_name("assets")
_FILES = {
    "/": ("index.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
    "/icon.svg": ("icon.svg", "image/svg+xml"),
}


class Answer(NamedTuple):
    """The answer to one request."""

    status: HTTPStatus
    text: str
    media_type: str = "text/plain"


class Site(socketserver.ThreadingTCPServer):
    """Serves `view` on a free loopback port. When the terminal's address has been used, `offer` gets a new one."""

    daemon_threads = True
    request_queue_size = 64

    def __init__(self, view: Callable[[Mapping[str, str]], str], offer: Callable[[str], None]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self._view, self._offer = view, offer
        self._key = secrets.token_urlsafe(32)
        self._codes: dict[Holder, str] = {}
        self._trading = threading.Lock()
        self._files = {
            path: Answer(HTTPStatus.OK, (_ASSETS / name).read_text("utf-8"), media_type)
            for path, (name, media_type) in _FILES.items()
        }

    def address(self, holder: Holder) -> str:
        """Return an address that works once. The browser has its own, so opening it leaves the printed one good."""
        self._codes[holder] = code = secrets.token_urlsafe(16)
        return f"http://127.0.0.1:{self.server_address[1]}/#{code}"

    def answer(self, method: str, target: str, headers: Mapping[str, str]) -> Answer:
        if not access.is_own_origin(headers):
            return Answer(HTTPStatus.FORBIDDEN, "The page refuses a foreign Host or Origin. Open it at 127.0.0.1.")
        path, _, query = target.partition("?")
        match method, path:
            case "POST", "/key":
                return self._trade(headers)
            case "GET", "/view":
                return self._show(query, headers)
            case "GET", _ if path in self._files:
                return self._files[path]
        return Answer(HTTPStatus.NOT_FOUND, "There is no such page.")

    def _trade(self, headers: Mapping[str, str]) -> Answer:
        with self._trading:
            holder = next((holder for holder, code in self._codes.items() if access.presents(headers, code)), None)
            if holder is None:
                return Answer(HTTPStatus.UNAUTHORIZED, "This address is wrong, or has been used.")
            del self._codes[holder]
            if holder == "terminal":
                self._offer(self.address(holder))
        return Answer(HTTPStatus.OK, self._key)

    def _show(self, query: str, headers: Mapping[str, str]) -> Answer:
        if not access.presents(headers, self._key):
            return Answer(HTTPStatus.UNAUTHORIZED, "The key is missing or wrong.")
        try:
            return Answer(HTTPStatus.OK, self._view(dict(parse_qsl(query))), "text/html")
        except UserError as error:
            return Answer(HTTPStatus.SERVICE_UNAVAILABLE, str(error))


class _Handler(BaseHTTPRequestHandler):
    server: Site
    timeout = 30

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # A tab may close at any time.
            super().handle()

    def do_GET(self) -> None:
        headers = {name.lower(): value for name, value in self.headers.items()}
        answer = self.server.answer(self.command, self.path, headers)
        body = answer.text.encode(errors="replace")
        self.send_response_only(answer.status)
        self.send_header("Content-Type", f"{answer.media_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def end_headers(self) -> None:
        for name, value in access.HEADERS.items():
            self.send_header(name, value)
        super().end_headers()

    def log_message(self, format: str, *args: object) -> None:
        """Keep requests out of the terminal."""
