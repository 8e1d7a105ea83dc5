"""An estimate of a request's size in tokens. The gateway has no tokenizer, and asks no upstream."""

import math

from translate.callers.messages.decode import decode_request
from translate.core import jsontext

BYTES_PER_TOKEN = 4
IMAGE_TOKENS = 1600  # About what a full-size image costs.
DOCUMENT_BYTES_PER_TOKEN = 40  # Of base64: a page of 60 KB costs about 2,000 tokens.


def count_tokens(body: bytes | bytearray) -> bytes:
    """Return the answer to POST /v1/messages/count_tokens."""
    request = decode_request(body)
    tokens = len(jsontext.encode(request.tools)) / BYTES_PER_TOKEN if request.tools else 0.0
    pending: list[object] = [request.system or "", *(message.content for message in request.messages)]
    while pending:
        match pending.pop():
            case str(text) | {"type": "text", "text": str(text)} | {"type": "thinking", "thinking": str(text)}:
                tokens += len(text.encode()) / BYTES_PER_TOKEN
            case list(blocks) | {"type": "tool_result", "content": list(blocks)}:
                pending += blocks
            case {"type": "image"}:
                tokens += IMAGE_TOKENS
            case {"type": "document", "source": {"type": "base64", "data": str(data)}}:
                tokens += len(data) / DOCUMENT_BYTES_PER_TOKEN
            case other:
                tokens += len(jsontext.encode(other)) / BYTES_PER_TOKEN
    return jsontext.encode({"input_tokens": max(1, math.ceil(tokens))})
