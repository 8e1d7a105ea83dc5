"""Reads and writes files so that they are private to the user and never seen half written."""

import contextlib
import os
import stat
import tempfile
from collections.abc import Iterator
from pathlib import Path

from translate.core.user_error import UserError


def make_private_folder(folder: Path) -> Path:
    if not folder.parent.exists():
        make_private_folder(folder.parent)
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def read_text(path: Path, *, exactly: bool = False) -> str:
    """Read a file that a person saved. `exactly` keeps its byte-order mark and line endings, for an edit."""
    try:
        return path.read_bytes().decode() if exactly else path.read_text(encoding="utf-8-sig")
    except UnicodeError:
        raise UserError(f"{path}: not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}.") from None


def write_atomically(path: Path, data: bytes, mode: int = 0o600) -> None:
    """Replace a file's content in one step. A symbolic link, as in a dotfiles repository, is written through."""
    target = path.resolve()
    with _draft(target, data, mode) as draft:
        draft.replace(target)


def save_edit(path: Path, before: str | None, after: str | None) -> None:
    """Replace a person's file and keep its mode, unless it has changed since it was read.

    None, as `before` or `after`, means that the file does not exist.
    """
    if text_to_edit(path) != before:
        raise UserError(f"{path} has just been changed by something else, so it was left alone. Try again.")
    if after is None:
        path.resolve().unlink(missing_ok=True)
    else:
        write_atomically(path, after.encode(), 0o600 if before is None else stat.S_IMODE(path.stat().st_mode))


def text_to_edit(path: Path) -> str | None:
    return read_text(path, exactly=True) if path.exists() else None


@contextlib.contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's path in front of the message of any UserError that the block raises."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


def read_or_create(path: Path, text: str) -> str:
    """Return a file's text, first creating the file with `text` if it is missing.

    When two processes both find no file, the first wins and the second reads its text.
    """
    if not path.exists():
        with _draft(path, f"{text}\n".encode(), 0o600) as draft, contextlib.suppress(FileExistsError):
            os.link(draft, path)
    stored = read_text(path).strip()
    if not stored:
        raise UserError(f"{path}: the file is empty. Delete it, and the gateway makes a new one.")
    return stored


def stamp(path: Path) -> tuple[int, int, int] | None:
    """Return a value that changes whenever the file does."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


@contextlib.contextmanager
def _draft(beside: Path, data: bytes, mode: int) -> Iterator[Path]:
    descriptor, name = tempfile.mkstemp(dir=make_private_folder(beside.parent), prefix=f".{beside.name}.")
    try:
        with open(descriptor, "wb") as file:
            os.fchmod(descriptor, mode)
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        yield Path(name)
    finally:
        Path(name).unlink(missing_ok=True)
