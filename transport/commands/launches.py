"""What `gateway codex` remembers from one launch to the next."""

import contextlib
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from translate.commands.codex_arguments import Version, version_in
from translate.commands.model_choice import Saved
from transport.commands import codex_files
from transport.host import files, state_files
from transport.host.home import Home

_PATIENCE_SECONDS = 20


class Launches(Struct):
    """The format of codex-launch.json."""

    version: Literal[1]
    defaults: dict[str, str] = {}  # For each Codex profile, by path, the `defaultModel` that it last took in.
    gave_gpt_tip: bool = False
    codex_stamp: str = ""  # It changes with the program whose version is below.
    codex_version: Version | None = None


def load(home: Home) -> Launches:
    return state_files.load(home.codex_launches_file, Launches, tolerated=FileNotFoundError) or Launches(1)


def update(home: Home, **changes: object) -> None:
    before = load(home)
    if (after := msgspec.structs.replace(before, **changes)) != before:
        state_files.store(home.codex_launches_file, after)


def saved_model(home: Home) -> Saved:
    path = codex_files.profile_file()
    model = codex_files.read_toml(path).get("model")
    if not isinstance(model, str):
        return Saved()
    is_older = home.config_file.exists() and path.stat().st_mtime_ns < home.config_file.stat().st_mtime_ns
    return Saved(model, load(home).defaults.get(str(path)), is_older)


def note_default(home: Home, name: str) -> None:
    update(home, defaults=load(home).defaults | {str(codex_files.profile_file()): name})


def codex_version(home: Home, program: str, *, afresh: bool) -> Version | None:
    """Return Codex's version, which is remembered because asking takes a tenth of a second.

    A version manager's shim stays the same when its Codex changes, so a caller that depends on the answer asks afresh.
    """
    stamp, known = f"{program} {files.stamp(Path(program))}", load(home)
    if stamp == known.codex_stamp and known.codex_version and not afresh:
        return known.codex_version
    version = None
    with tempfile.TemporaryDirectory() as empty_home, contextlib.suppress(subprocess.TimeoutExpired):
        printed = subprocess.run(
            [program, "--version"],
            env=os.environ | {"CODEX_HOME": empty_home},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_PATIENCE_SECONDS,
            check=False,
        )
        version = version_in(printed.stdout.decode(errors="replace"))
    update(home, codex_stamp=stamp, codex_version=version)
    return version
