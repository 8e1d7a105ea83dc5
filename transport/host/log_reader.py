"""Reads the server's log, across its rotations."""

import contextlib
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

POLL_SECONDS = 0.1


def read_lines(path: Path, last: int, *, follow: bool) -> Iterator[str]:
    """Yield the last lines of the log and, with `follow`, each line that is written later."""
    with contextlib.closing(_Tail(path)) as tail:
        lines = _rotated_lines(path) + tail.new_lines()
        yield from lines[max(len(lines) - last, 0) :]
        while follow:
            time.sleep(POLL_SECONDS)
            yield from tail.new_lines()


class _Tail:
    """Gives the whole lines that a file has gained, also when it is renamed, emptied or not yet there."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file: BinaryIO | None = None
        self._unfinished = b""

    def new_lines(self) -> list[str]:
        data = self._unfinished
        if self._file:
            is_replaced = self._is_replaced(self._file)  # Ask first, so that the read gets the old file's last lines.
            if os.fstat(self._file.fileno()).st_size < self._file.tell():
                self._file.seek(0)
            data += self._file.read()
            if is_replaced:
                self.close()
        if self._file is None:
            with contextlib.suppress(FileNotFoundError):
                self._file = self._path.open("rb")
                data += self._file.read()
        *lines, self._unfinished = data.split(b"\n")
        return [line.decode(errors="replace") for line in lines]

    def close(self) -> None:
        if self._file:
            self._file.close()
        self._file = None

    def _is_replaced(self, file: BinaryIO) -> bool:
        try:
            return not os.path.samestat(os.fstat(file.fileno()), self._path.stat())
        except FileNotFoundError:
            return True


def _rotated_lines(path: Path) -> list[str]:
    with contextlib.closing(_Tail(path.with_name(f"{path.name}.1"))) as rotated:
        return rotated.new_lines()
