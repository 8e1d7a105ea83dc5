"""The set-up that `tools/run` and `tools/check` share. It needs only Python 3.11 and npm."""

import hashlib
import json
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BIN = ROOT / ".venv" / "bin"
REQUIREMENTS = ROOT / "tools" / "requirements"
CLIS = ROOT / "tools" / "clis"


def python_packages(purpose: str) -> None:
    """Install requirements/PURPOSE.txt and the gateway itself into .venv."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("The gateway needs Python 3.11 or later.")

    def install() -> None:
        if not (BIN / "pip").exists():
            _run(sys.executable, "-m", "venv", BIN.parent)
        pip = (BIN / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check")
        _run(*pip, "--requirement", REQUIREMENTS / f"{purpose}.txt", "--editable", ROOT)

    inputs = [*sorted(REQUIREMENTS.iterdir()), ROOT / "pyproject.toml"]
    _unless_done("the Python packages", BIN.parent / f"{purpose}.installed", inputs, install)


def vendor_clis() -> None:
    """Install the pinned Codex, Claude Code and Copilot CLIs that the tests run."""
    _npm("the vendors' CLIs", CLIS)


def codex() -> Path:
    """Install the pinned Codex alone, and return the folder of its command."""
    version = json.loads((CLIS / "package.json").read_text())["dependencies"]["@openai/codex"]
    _npm("Codex", ROOT / ".run", f"@openai/codex@{version}")
    return ROOT / ".run" / "node_modules" / ".bin"


def _npm(what: str, folder: Path, *packages: str) -> None:
    def install() -> None:
        if shutil.which("npm") is None:
            sys.exit(f"Installing {what} needs npm. Install Node.js first.")
        quiet = ("--no-package-lock", "--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error")
        _run("npm", "install", *quiet, "--prefix", folder, *packages)

    _unless_done(what, folder / "node_modules" / ".installed", [CLIS / "package.json"], install)


def _unless_done(what: str, stamp: Path, inputs: list[Path], install: Callable[[], None]) -> None:
    wanted = hashlib.sha256(b"".join(file.read_bytes() for file in inputs)).hexdigest()
    if not (stamp.exists() and stamp.read_text() == wanted):
        print(f"Installing {what}...", file=sys.stderr, flush=True)
        install()
        stamp.write_text(wanted)


def _run(*argv: str | Path) -> None:
    if status := subprocess.run(argv, stdout=sys.stderr).returncode:
        sys.exit(status)
