"""The few models of a large provider that are worth a place in the picker.

They are found by their names and version numbers, so a new release takes its forerunner's place unaided.
"""

import re
from collections.abc import Sequence

SHORTLIST_LENGTH = 12

# The lines of models that people code with.
_LINES = (
    *("claude.*opus", "claude.*sonnet", r"gpt-\d", "gemini", "deepseek", "kimi", "glm", "qwen", "minimax", "grok"),
    *("claude", "(dev|mi)stral"),
)
# Editions that are cut down, made for other work, or the same model on other terms.
_SIDE_EDITION = re.compile(
    r":[a-z]|\b(mini|nano|lite|small|tiny|distill|vl|vision|omni|guard|search|chat|exp|fast|highspeed|spot)\b"
)
# As in `glm-5.3`, `glm-5p3` and `claude-opus-5-6`. A size such as `70b` and a date are no version.
_VERSION = re.compile(r"(?<![\d.])([1-9])(?![\db])(?:[.p-](\d\d?)(?![\db]))?")


def shortlist(models: Sequence[str]) -> list[str]:
    """Return the newest model of each line, then the next newest, and so on. Others fill what room is left."""
    lines: dict[int, list[str]] = {}
    for model in sorted(models, key=_merit):
        lines.setdefault(_line(model), []).append(model)
    places = [
        (line == len(_LINES), rank, line, model) for line, ranked in lines.items() for rank, model in enumerate(ranked)
    ]
    return [model for *_, model in sorted(places)[:SHORTLIST_LENGTH]]


def _line(model: str) -> int:
    name = _own_name(model)
    return next((number for number, line in enumerate(_LINES) if re.search(line, name)), len(_LINES))


def _merit(model: str) -> tuple[bool, float, int, str]:
    """Sort the best first. Of one version, the shortest name is the plain edition."""
    name = _own_name(model)
    found = _VERSION.search(name)
    version = float(f"{found[1]}.{found[2] or 0}") if found else 0
    return bool(_SIDE_EDITION.search(name)), -version, len(name), model


def _own_name(model: str) -> str:
    return model.rpartition("/")[2].lower()
