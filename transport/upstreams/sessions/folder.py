"""A CLI's private folder, and the removal of those that a crash has left.

Two locks tell a later gateway what is still alive, with no guessing from process ids. The owner holds one on
the folder. The CLI inherits one on the file that names its process group.
"""

import contextlib
import fcntl
import os
import shutil
import signal
import tempfile
from collections.abc import Iterator
from pathlib import Path

from transport.host import files
from transport.host.processes import signal_group

_GROUP_FILE = "group"


class Folder:
    """A new private folder for one CLI, which stays locked until it is removed."""

    def __init__(self, parent: Path) -> None:
        self.path = Path(tempfile.mkdtemp(dir=files.make_private_folder(parent)))
        self._lock = _lock(self.path)

    def subfolder(self, name: str) -> Path:
        return files.make_private_folder(self.path / name)

    def write(self, name: str, data: bytes) -> Path:
        file = self.path / name
        file.touch(mode=0o600)
        file.write_bytes(data)
        return file

    @contextlib.contextmanager
    def lock_for_child(self) -> Iterator[int]:
        """Yield a locked file descriptor for the CLI to inherit. The lock then lasts as long as the CLI does."""
        descriptor = _lock(self.write(_GROUP_FILE, b""))
        try:
            yield descriptor
        finally:
            os.close(descriptor)

    def note_group(self, leader: int) -> None:
        self.write(_GROUP_FILE, b"%d" % leader)

    def remove(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)
        os.close(self._lock)


def remove_leftovers(parent: Path) -> None:
    """Remove the folders that no running gateway owns, and kill any CLI that still runs in one."""
    for folder in parent.glob("*/"):
        if not folder.is_symlink() and not _is_locked(folder):
            with contextlib.suppress(OSError, ValueError):
                if _is_locked(folder / _GROUP_FILE):
                    signal_group(int((folder / _GROUP_FILE).read_text()), signal.SIGKILL)
            shutil.rmtree(folder, ignore_errors=True)


def _lock(path: Path) -> int:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        os.close(descriptor)
        raise
    return descriptor


def _is_locked(path: Path) -> bool:
    try:
        os.close(_lock(path))
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
