"""Token counts as servers report them. An odd count must never fail an answer that has been paid for."""

import re

_DIGITS = re.compile(r"([0-9]{1,15})(\.[0-9]*)?")


def count(usage: object, *path: str) -> int:
    """Return the count at a path of keys, however the number is spelt, or 0 if there is none."""
    for key in path:
        usage = usage.get(key) if isinstance(usage, dict) else None
    digits = _DIGITS.fullmatch(str(usage)) if isinstance(usage, int | float | str) else None
    return int(digits[1]) if digits else 0


def whole_output(*, prompt: int, output: int, reasoning: int, total: int) -> int:
    """Return the output tokens with the reasoning among them, which some servers leave out."""
    if total == prompt + output + reasoning or (not total and reasoning > output):
        return output + reasoning
    return max(output, reasoning)
