"""The local telemetry file, which has one line of JSON for each event."""

import os
from collections.abc import Mapping
from pathlib import Path

from translate.core import jsontext
from transport.host import files

MAX_BYTES = 5 * 1024 * 1024


class Telemetry:
    """Appends events to the file. At its size limit the file becomes `telemetry.jsonl.1`, replacing the older one."""

    def __init__(self, path: Path, max_bytes: int = MAX_BYTES) -> None:
        self._path = path
        self._max_bytes = max_bytes

    def append(self, event: Mapping[str, object]) -> None:
        line = jsontext.encode(event) + b"\n"
        stamp = files.stamp(self._path)
        if stamp is None:
            files.make_private_folder(self._path.parent)
        elif stamp[2] + len(line) > self._max_bytes:
            self._path.replace(f"{self._path}.1")
        with open(self._path, "ab", buffering=0, opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(line)
