"""The gateway as it is installed on disk now, which after an upgrade is not what a running server has loaded."""

import os
import sys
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
    paths = [str(path) for path in ROOT.glob("responses_gateway-*.dist-info/METADATA")]
    for package in PACKAGES:
        for folder, subfolders, names in os.walk(ROOT / package):
            subfolders[:] = [name for name in subfolders if name != "__pycache__"]
            paths += [f"{folder}/{name}" for name in names if not name.startswith(".")]
    return jsontext.digest([files.stamp(Path(path)) for path in sorted(paths)])


def own_command() -> list[str]:
    """Return a command that runs this gateway from anywhere, even in a project with its own `server` module."""
    return [sys.executable, "-E", "-P", str(ROOT / "server" / "__main__.py")]
