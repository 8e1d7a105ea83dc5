"""The prompt cache, by its documented rules. Entries never expire, because no test lasts five minutes.

An image counts as any other block: changing one loses what follows it, appending one loses nothing.
"""

import hashlib
import json
from dataclasses import dataclass

from tests.standins.anthropic.prompt import prompt_blocks
from tests.standins.script import Usage

LOOK_BACK_POSITIONS = 20


@dataclass(frozen=True)
class Prefix:
    key: str
    tokens: int
    position: int
    marked: bool


class PromptCache:
    def __init__(self):
        self._stored = set()

    def serve(self, body, model):
        """Read what is stored, store at the markers, and return the input side of the usage."""
        prefixes = _prefixes(body)
        markers = [prefix for prefix in prefixes if prefix.marked and prefix.tokens >= model.min_cache_tokens]
        hits = [
            prefix.tokens
            for marker in markers
            for prefix in prefixes
            if prefix.key in self._stored
            and prefix.tokens <= marker.tokens
            and marker.position - prefix.position < LOOK_BACK_POSITIONS
        ]
        read = max(hits, default=0)
        self._stored.update(marker.key for marker in markers)
        written = markers[-1].tokens - read if markers else 0
        return Usage(input_tokens=prefixes[-1].tokens, cached_tokens=read, cache_write_tokens=written)


def _prefixes(body):
    """Return the prefix that ends at each block."""
    blocks = prompt_blocks(body)
    digest = hashlib.sha256(body["model"].encode())
    prefixes, tokens, position, previous_type = [], 0, 0, None
    for block in blocks:
        # Keys are not sorted: their order is part of the cached text.
        digest.update(json.dumps([block.role, block.unmarked, _settings_behind(block, body)]).encode())
        tokens += block.tokens
        continues_run = block.type == previous_type and block.type in ("tool_use", "tool_result")
        position += not continues_run
        previous_type = block.type
        marked = bool(block.marker) or (block is blocks[-1] and "cache_control" in body)
        prefixes.append(Prefix(digest.hexdigest(), tokens, position, marked))
    return prefixes


def _settings_behind(block, body):
    """Return the request options whose change loses this block."""
    if block.role == "tools":
        return []
    if block.role == "instructions":
        return [body.get("speed")]
    return [body.get(name) for name in ("speed", "tool_choice", "thinking", "output_config")]
