"""The loopback HTTP server under every stand-in: the script queue, the record and the socket work."""

import json
import select
import socket
import threading
import traceback
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.standins.script import Fail, HttpError, Reply, Stall, Trouble, Usage

POLL_SECONDS = 0.05


class Refusal(Exception):
    """The real API would refuse this request."""

    def __init__(self, message, trouble=Trouble.REJECTED):
        super().__init__(message)
        self.trouble = trouble


def require(condition, message, trouble=Trouble.REJECTED):
    if not condition:
        raise Refusal(message, trouble)


@dataclass
class Request:
    """One inference request, and what became of it."""

    number: int
    headers: dict
    text: str
    body: dict | None = None
    usage: Usage | None = None
    peer_closed: threading.Event = field(default_factory=threading.Event)


class StandIn:
    """A subclass supplies the wire format: the two paths and the methods that raise NotImplementedError."""

    base_path = "/v1"
    inference_path = ""

    def __init__(self):
        self._lock = threading.Lock()
        self._count = 0
        self._stopping = threading.Event()
        self.reset()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.standin = self
        self.port = self._server.server_address[1]
        self.origin = f"http://127.0.0.1:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(POLL_SECONDS,), daemon=True).start()

    @property
    def base_url(self):
        return self.origin + self.base_path

    def reset(self):
        self.requests = []
        self.refusals = []  # Also holds the stand-in's own faults, such as a request that has no script.
        self.lookups = []  # The path of every GET.
        self.lookup_stall = None
        self._queue = deque()
        self._standing_answer = None

    def close(self):
        self._stopping.set()
        self._server.shutdown()
        self._server.server_close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def queue(self, *answers):
        """Each answers one request: a Reply, text, a Fail, an HttpError, or a function from the Request to one."""
        self._queue.extend(answers)

    def always(self, answer):
        """Answer this way whenever the queue is empty."""
        self._standing_answer = answer

    @property
    def unused_answers(self):
        return list(self._queue)

    def check(self, request):
        """Raise Refusal where the real API would refuse."""
        raise NotImplementedError

    def measure(self, request, reply):
        """Return the Usage to report."""
        raise NotImplementedError

    def frames(self, request, reply):
        """Return the stream as a list of byte strings and stalls."""
        raise NotImplementedError

    def error(self, trouble, prose):
        """Return the HttpError with which this upstream reports the trouble."""
        raise NotImplementedError

    def lookup(self, path, query, headers):
        """Answer a GET with a JSON value, or None for a 404."""
        raise NotImplementedError

    def images(self, request):
        """Return the base64 data of everything that the model would see as an image."""
        raise NotImplementedError

    def _answer(self, headers, text):
        """Return the request's record, and either an HttpError or a Reply with its frames."""
        with self._lock:
            self._count += 1
            request = Request(self._count, headers, text)
            self.requests.append(request)
            try:
                request.body = json.loads(text)
                self.check(request)
                return request, *self._scripted_answer(request)
            except Refusal as refusal:
                self.refusals.append(str(refusal))
                return request, self.error(refusal.trouble, str(refusal)), None
            except Exception:
                # A 400 is final, so the test fails at once instead of after the client's retries.
                self.refusals.append(traceback.format_exc())
                return request, self.error(Trouble.REJECTED, "the stand-in could not read the request"), None

    def _scripted_answer(self, request):
        answer = self._queue.popleft() if self._queue else self._standing_answer
        require(answer is not None, "the script has no answer for this request")
        answer = answer(request) if callable(answer) else answer
        answer = Reply(answer) if isinstance(answer, str) else answer
        if isinstance(answer, Fail):
            error = self.error(answer.trouble, answer.prose)
            answer = HttpError(error.status, error.body, error.headers | answer.headers)
        if isinstance(answer, HttpError):
            return answer, None
        request.usage = self.measure(request, answer)
        return answer, self.frames(request, answer)


class _Server(ThreadingHTTPServer):
    request_queue_size = 512


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        try:
            super().handle()
        except ConnectionError:
            self.close_connection = True

    @property
    def standin(self):
        return self.server.standin

    def do_GET(self):
        url = urlsplit(self.path)
        self.standin.lookups.append(url.path)
        if self.standin.lookup_stall:
            self._hold(self.standin.lookup_stall)
        try:
            found = self.standin.lookup(url.path, dict(parse_qsl(url.query)), self._headers())
        except Refusal as refusal:
            self.standin.refusals.append(str(refusal))
            self._send_error(self.standin.error(refusal.trouble, str(refusal)))
            return
        self._send_json(404 if found is None else 200, {"error": "not found"} if found is None else found, {})

    def do_POST(self):
        text = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        if urlsplit(self.path).path != self.standin.base_path + self.standin.inference_path:
            self._send_json(404, {"error": "not found"}, {})
            return
        request, answer, frames = self.standin._answer(self._headers(), text)
        try:
            if isinstance(answer, HttpError):
                self._send_error(answer)
            else:
                self._send_stream(answer, frames)
        except ConnectionError:
            request.peer_closed.set()
            raise

    def _headers(self):
        return {name.lower(): value for name, value in self.headers.items()}

    def _send_error(self, error):
        self._send_json(error.status, error.body, error.headers)

    def _send_json(self, status, body, headers):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self._send_head(status, {"content-type": "application/json", "content-length": len(data), **headers})
        self.wfile.write(data)

    def _send_head(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def _send_stream(self, reply, frames):
        if reply.before_head:
            self._hold(reply.before_head)
        self._send_head(200, {"content-type": "text/event-stream", "transfer-encoding": "chunked"})
        for frame in frames:
            if isinstance(frame, Stall):
                self._hold(frame)
            elif frame:
                self.wfile.write(b"%x\r\n%s\r\n" % (len(frame), frame))
        if reply.drops_connection:
            self.close_connection = True
        else:
            self.wfile.write(b"0\r\n\r\n")

    def _hold(self, stall):
        stall.arrive()
        while not stall.released.wait(POLL_SECONDS):
            if self.standin._stopping.is_set() or self._peer_has_closed():
                raise ConnectionAbortedError

    def _peer_has_closed(self):
        readable, _, _ = select.select([self.connection], [], [], 0)
        return bool(readable) and not self.connection.recv(1, socket.MSG_PEEK)
