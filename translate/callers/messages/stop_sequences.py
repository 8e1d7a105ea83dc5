"""Ends an answer at a stop sequence, on the routes whose upstream does not."""

import re
from collections.abc import Sequence


class StopFinder:
    """Passes a text on piece by piece, up to its first stop sequence."""

    def __init__(self, sequences: Sequence[str]) -> None:
        self.found: str | None = None
        self._search = re.compile("|".join(map(re.escape, sequences))).search
        self._longest = max(map(len, sequences))
        self._held = ""

    def feed(self, piece: str) -> str:
        """Return the text that is safe to show. Its end is held back, because a sequence may begin there."""
        if self.found:
            return ""
        text = self._held + piece
        if match := self._search(text):
            self.found, self._held = match[0], ""
            return text[: match.start()]
        safe = max(0, len(text) - self._longest + 1)
        self._held = text[safe:]
        return text[:safe]

    def end(self) -> str:
        """Return what was held back of a text that has ended."""
        held, self._held = self._held, ""
        return held
