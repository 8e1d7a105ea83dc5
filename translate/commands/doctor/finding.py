"""What every check gives."""

from typing import Literal

from msgspec import Struct


class Finding(Struct, frozen=True):
    """The result of one check."""

    level: Literal["ok", "warning", "problem"]  # A problem stops something from working, and a warning may.
    topic: str
    text: str
    fix: str = ""
