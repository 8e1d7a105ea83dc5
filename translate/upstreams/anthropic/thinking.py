"""Signed thinking, which is valid only after the exact prefix that it was made after.

The API refuses a block whose prefix has changed, as it has after a compaction or with a new tool list, and
it would refuse it again on every retry. So each block travels with two hashes: of the request that it
answered, and of the blocks before it in its own message. It is replayed only while both still match.
"""

import hashlib

import msgspec
from msgspec import Struct

from translate.core import jsontext
from translate.upstreams.anthropic.blocks_hash import BlocksHash
from translate.wire import anthropic as wire
from translate.wire.anthropic import RedactedThinking, Thinking


class Bound(Struct, frozen=True):
    """A thinking block with the hashes of what came before it. This is the state inside a reasoning item's seal."""

    block: Thinking | RedactedThinking
    request: str  # The hash of the request that it answered.
    earlier_blocks: str  # The hash of the blocks before it in its own message.


bound_decoder = msgspec.json.Decoder(Bound)


class RequestHash:
    """A running hash of a prompt whose messages are still being added. It costs nothing until it is asked."""

    def __init__(self, prompt: wire.Prompt) -> None:
        self._prompt = prompt
        self._hash = hashlib.sha256()
        self._hashed: int | None = None

    def current(self) -> str:
        if self._hashed is None:
            self._hash.update(jsontext.encode((self._prompt.tools, self._prompt.system)))
        for message in self._prompt.messages[self._hashed :]:
            self._hash.update(jsontext.encode(message))
        self._hashed = len(self._prompt.messages)
        return self._hash.hexdigest()[:24]


def with_valid_thinking(answer: list[wire.Block | Bound], request_hash: RequestHash) -> list[wire.Block]:
    """Keep all of a message's thinking or none of it: the API refuses a message with only a part."""
    unbound = [block for block in answer if not isinstance(block, Bound)]
    if isinstance(answer[-1], Bound):  # A message may not end in thinking.
        return unbound
    blocks: list[wire.Block] = []
    earlier_hash = BlocksHash()
    for block in answer:
        if isinstance(block, Bound):
            if block.request != request_hash.current() or block.earlier_blocks != earlier_hash.of(blocks):
                return unbound
            block = block.block
        blocks.append(block)
    return blocks
