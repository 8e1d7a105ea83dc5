"""The hash that binds a thinking block to the blocks before it."""

import hashlib
from collections.abc import Sequence

import msgspec

from translate.core import jsontext
from translate.wire import anthropic as wire


class BlocksHash:
    """A running hash of a message's blocks, as one JSON array. Chats store it, so its value must never change.

    The layout of a call's JSON does not count as a change.
    """

    def __init__(self) -> None:
        self._hash = hashlib.sha256(b"[")
        self._hashed = 0

    def of(self, blocks: Sequence[wire.Block]) -> str:
        """Return the hash of these blocks, which must start with those of the last call."""
        for block in blocks[self._hashed :]:
            separator = b"," if self._hashed else b""
            self._hash.update(separator + msgspec.json.encode(_meaning(block), order="sorted"))
            self._hashed += 1
        closed = self._hash.copy()
        closed.update(b"]")
        return closed.hexdigest()[:16]


def _meaning(block: wire.Block) -> object:
    if isinstance(block, wire.ToolUse):
        return block.id, block.name, jsontext.parse_object(bytes(block.input))
    return block
