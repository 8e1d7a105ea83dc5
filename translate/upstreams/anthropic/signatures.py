"""Thinking on its way to a Messages caller and back, when the request is forwarded.

Anthropic's own signatures travel as they are, so that the chat can go on without the gateway. Those of any other host
travel in a seal, which keeps them from Anthropic and Anthropic's from that host. Either would refuse the other's.
"""

import msgspec

from translate.core.jsontext import Json
from translate.upstreams.seal import VERSION, Seal

SIGNED_FIELDS = {"thinking": "signature", "redacted_thinking": "data"}

_block = msgspec.json.Decoder(tuple[Json])  # Unlike the state of a translated request, this is an array.


class Signatures:
    """Decides what the caller keeps of a thinking block, and which blocks go back. Anthropic itself needs no seal."""

    def __init__(self, seal: Seal | None) -> None:
        self._seal = seal

    def for_caller(self, block: Json) -> str:
        return self._seal.wrap((block,)) if self._seal else str(block.get(SIGNED_FIELDS[block["type"]]) or "")

    def for_upstream(self, block: Json) -> Json | None:
        """Return the block as this upstream made it, or None if another one did."""
        signature = block.get(SIGNED_FIELDS[block["type"]])
        if not (signature and isinstance(signature, str)):
            return None
        if self._seal is None:
            return None if signature.startswith(f"{VERSION}.") else block
        state = self._seal.unwrap(signature, _block)
        return state[0] if state else None
