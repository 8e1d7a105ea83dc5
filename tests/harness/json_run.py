"""What the runs of Codex and Claude Code have in common."""

import json
from dataclasses import dataclass


@dataclass
class JsonRun:
    """A finished program that printed a JSON event on each line."""

    events: list
    exit_code: int
    stderr: str

    @classmethod
    def of(cls, finished):
        events = [json.loads(line) for line in finished.stdout.split("\n") if line]
        return cls(events, finished.returncode, finished.stderr)
