"""Puts a name that someone else chose into a message."""

import re


def quoted(name: object) -> str:
    """Show a name that the caller chose, short and with nothing that a terminal would act on."""
    text = str(name)
    return "'" + re.sub(r"[^\w./:@ +-]", "?", text[:80]) + ("...'" if len(text) > 80 else "'")
