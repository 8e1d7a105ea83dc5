"""Shows only how an output differs from its baseline, which a case named `full` shows whole.

So a change to a constant rewrites the full case alone, and every other case shows what it is about.
"""

import difflib

import msgspec

from tests.golden.cases import one_line

ABSENT = "(absent)"


def changed_keys(value, baseline, depth=1):
    """Leave out each key whose value is the baseline's, in objects down to `depth`. A missing key is named."""
    value, baseline = msgspec.to_builtins(value), msgspec.to_builtins(baseline)
    if depth == 0 or not (isinstance(value, dict) and isinstance(baseline, dict)):
        return value
    # Comparing the text tells 1 from true, and notices a change in the order of keys.
    changed = {
        key: changed_keys(entry, baseline.get(key), depth - 1)
        for key, entry in value.items()
        if key not in baseline or one_line(entry) != one_line(baseline[key])
    }
    return changed | {key: ABSENT for key in baseline if key not in value}


def changed_lines(lines, baseline):
    changes = [line for line in difflib.ndiff(baseline, lines) if line.startswith(("+", "-"))]
    return changes or ["Nothing differs."]
