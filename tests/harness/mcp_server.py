"""An MCP server on stdio, run as a script. Its tools reverse a word, which no echo of a call can imitate."""

import json
import sys

TOOL = "reverse"
LONG_TOOL = "reverse_a_word_under_a_name_that_is_longer_than_upstreams_allow"
SCHEMA = {"type": "object", "properties": {"word": {"type": "string"}}, "required": ["word"]}


def answer(method, params):
    match method:
        case "initialize":
            about = {"name": "words", "version": "1"}
            return {"protocolVersion": params["protocolVersion"], "capabilities": {"tools": {}}, "serverInfo": about}
        case "tools/list":
            traits = {"description": "Reverse a word.", "inputSchema": SCHEMA, "annotations": {"readOnlyHint": True}}
            return {"tools": [{"name": name, **traits} for name in (TOOL, LONG_TOOL)]}
        case "tools/call":
            return {"content": [{"type": "text", "text": params["arguments"]["word"][::-1]}]}
    return {}


if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            result = answer(request["method"], request.get("params"))
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
