"""The small JSON files in which the gateway keeps its own state. Each has a type that describes its format."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import TypeVar

import msgspec

from translate.core import jsontext
from transport.host import files

_LOCK_SECONDS = 10

T = TypeVar("T")


def load(path: Path, kind: type[T], *, tolerated: type[OSError] = OSError) -> T | None:
    """Return what a file holds, or None if it is damaged or if reading it raises a `tolerated` error."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except (tolerated, *jsontext.UNREADABLE):
        return None


def store(path: Path, state: object) -> None:
    files.write_atomically(path, jsontext.encode(state))


def locked(lock_file: Path) -> AbstractContextManager[object]:
    """Return the lock under which one process at a time loads, changes and stores a file."""
    from filelock import FileLock  # It is slow to import, and most launches only read.

    files.make_private_folder(lock_file.parent)
    return FileLock(lock_file, _LOCK_SECONDS)
