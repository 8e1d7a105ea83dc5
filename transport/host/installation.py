"""The gateway as it is installed on disk now, which after an upgrade is not what a running server has loaded."""

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from translate.core import jsontext
from transport.host import files

ROOT = Path(__file__).absolute().parents[2]
PACKAGES = ("server", "translate", "transport")


def installed_version() -> str:
    import importlib.metadata  # It is slow to import, and a launch does without it.

    try:
        return importlib.metadata.version("responses-gateway")
    except importlib.metadata.PackageNotFoundError:
        return "source"


def code_digest() -> str:
    """Hash the stamps of the installed files. An upgrade changes this, even if the version's number stays."""
    metadata = [files.stamp(path) for path in ROOT.glob("responses_gateway-*.dist-info/METADATA")]
    return jsontext.digest((metadata, sorted(stamp for package in PACKAGES for stamp in _stamps(str(ROOT / package)))))


def _stamps(folder: str) -> Iterator[tuple[int, int, int]]:
    with contextlib.suppress(OSError), os.scandir(folder) as entries:  # An upgrade may be removing the files.
        for entry in entries:
            if entry.name.startswith((".", "__pycache__")):
                continue
            if entry.is_dir():
                yield from _stamps(entry.path)
            else:
                status = entry.stat()
                yield status.st_ino, status.st_mtime_ns, status.st_size


def own_command() -> list[str]:
    """Return a command that runs this gateway from anywhere, even in a project with its own `server` module."""
    return [sys.executable, "-E", "-P", str(ROOT / "server" / "__main__.py")]
