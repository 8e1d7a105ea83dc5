"""Cleans up Claude Code's list of its processes, in the user's configuration folder. A killed one stays listed."""

import contextlib
import os
from collections.abc import Mapping
from pathlib import Path

from translate.core import jsontext


def config_folder(env: Mapping[str, str]) -> Path:
    return Path(env.get("CLAUDE_CONFIG_DIR") or os.path.join(env.get("HOME", "~"), ".claude")).expanduser()


def strike_ended(config: Path, private_folders: Path) -> None:
    """Remove the entries of this gateway's ended sessions, recognised by a private working folder that is gone."""
    for entry in config.glob("sessions/*.json"):
        with contextlib.suppress(OSError):
            match jsontext.parse_object(entry.read_bytes()):
                case {"cwd": str(cwd)} if Path(cwd).is_relative_to(private_folders.resolve()):
                    if not os.path.exists(cwd):
                        entry.unlink()
