"""Thinking signatures, bound to the account, the text and everything before the block.

A signature carries its own claims, so checking one needs no memory of having issued it. Thinking is
kept out of the prefix hash and chained instead: that allows removal from either end, but not a gap.
"""

import base64
import hashlib
import hmac
import json

from tests.standins.anthropic.prompt import THINKING, prompt_blocks, turns
from tests.standins.base import Refusal, require


def sign(text, before, account, *, message, place, siblings):
    """Sign thinking that follows the blocks `before`, as number `place` of the `siblings` in its message."""
    earlier = [block for block in before if block.type in THINKING]
    claims = {
        "text": _digest(text),
        "prefix": _prefix_digest(before),
        "previous": _digest(_signature_of(earlier[-1])) if earlier else None,
        "message": message,
        "place": place,
        "siblings": siblings,
    }
    payload = json.dumps(claims).encode()
    return base64.b64encode(_seal(payload, account) + payload).decode()


def check_thinking(body, model, account):
    blocks = prompt_blocks(body)
    drops_mismatches = body.get("thinking", {}).get("block_binding", {}).get("prefix_mismatch_behavior") == "drop_block"
    previous = None
    for index, block in enumerate(blocks):
        if block.type not in THINKING:
            continue
        claims = _claims(block, account)
        require(claims["text"] == _digest(block.content.get("thinking", "")), f"{block.path}: cannot be modified")
        if model.checks_prefix and not drops_mismatches:
            bound = claims["prefix"] == _prefix_digest(blocks[:index]) and previous in (None, claims["previous"])
            require(bound, f"{_invalid(block)}. The block is bound to a different conversation")
        previous = _digest(_signature_of(block))
    _check_latest_turn_is_whole(body, account)


def _check_latest_turn_is_whole(body, account):
    latest = next((blocks for role, blocks in reversed(turns(body)) if role == "assistant"), [])
    claims = [_claims(block, account) for block in latest if block.type in THINKING]
    if claims and any(block.type == "tool_use" for block in latest):
        places = [claim["place"] for claim in claims if claim["message"] == claims[-1]["message"]]
        require(
            places == list(range(claims[-1]["siblings"])),
            "thinking blocks in the latest assistant message cannot be modified",
        )


def _claims(block, account):
    try:
        decoded = base64.b64decode(_signature_of(block), validate=True)
    except ValueError:
        raise Refusal(_invalid(block)) from None
    seal, payload = decoded[:32], decoded[32:]
    require(seal == _seal(payload, account), _invalid(block))
    return json.loads(payload)


def _invalid(block):
    return f"{block.path}: Invalid `{_signed_field(block)}` in `{block.type}` block"


def _signed_field(block):
    return "signature" if block.type == "thinking" else "data"


def _signature_of(block):
    return block.content[_signed_field(block)]


def _seal(payload, account):
    return hmac.digest(account.encode(), payload, "sha256")


def _prefix_digest(blocks):
    return _digest([(block.role, block.unmarked) for block in blocks if block.type not in THINKING])


def _digest(value):
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
