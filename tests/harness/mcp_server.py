"""An MCP server whose tools reverse a word, which no echo of a call can imitate.

It speaks HTTP on loopback, because a server on stdio adds two seconds to every exit of Codex.
"""

import json
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOOL = "reverse"
LONG_TOOL = "reverse_a_word_under_a_name_that_is_longer_than_upstreams_allow"
SCHEMA = {"type": "object", "properties": {"word": {"type": "string"}}, "required": ["word"]}


CROWDED_PATH = "/crowded"  # The server at this path has a hundred tools.


def crowd():
    """Return 99 tools of about the size that real servers have."""
    fields = ("owner", "project", "title", "state", "cursor")
    properties = {
        name: {"type": "string", "description": f"The {name} by which to filter the records."} for name in fields
    }
    description = "List the records of one register, newest first. "
    description += "Returns their titles, their owners and a cursor for the next page. "
    schema = {"type": "object", "properties": properties, "required": ["owner"]}
    return [{"name": f"list_register_{n}", "description": description * 2, "inputSchema": schema} for n in range(99)]


def answer(method, params, path):
    match method:
        case "initialize":
            about = {"name": "words", "version": "1"}
            return {"protocolVersion": params["protocolVersion"], "capabilities": {"tools": {}}, "serverInfo": about}
        case "tools/list":
            traits = {"description": "Reverse a word.", "inputSchema": SCHEMA, "annotations": {"readOnlyHint": True}}
            others = crowd() if path == CROWDED_PATH else [{"name": LONG_TOOL, **traits}]
            return {"tools": [{"name": TOOL, **traits}, *others]}
        case "tools/call":
            return {"content": [{"type": "text", "text": params["arguments"]["word"][::-1]}]}
    return {}


@cache
def origin():
    """Start the server, which lasts as long as the test process."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_address[1]}"


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self._send(405)

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if "id" not in request:
            self._send(202)
            return
        result = answer(request["method"], request.get("params"), self.path)
        self._send(200, json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}).encode())

    def _send(self, status, body=b""):
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
