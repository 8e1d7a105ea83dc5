"""The opaque reasoning state of Gemini and OpenRouter. It is derived, so checking it needs no memory."""

import hashlib

SKIP_VALIDATION = "skip_thought_signature_validator"

# OpenRouter's stand-in starts a call id with this when the turn had reasoning that must come back.
SIGNED_CALL_PREFIX = "toolu_signed_"
ENCRYPTED_REASONING = "c2VhbGVkIHJlYXNvbmluZw=="


def signature(text):
    return "sig-" + hashlib.sha256(text.encode()).hexdigest()[:24]
