"""Reads and saves gateway.toml, and completes it from the environment and the CLIs on PATH."""

import contextlib
import os
import shutil
from pathlib import Path

from translate.core.config import Config
from translate.settings import presets, saves
from translate.settings.config_file import parse_config
from translate.settings.in_force import Settings, in_force
from transport.host import files
from transport.host.home import Home


def load_settings(home: Home) -> Settings:
    return completed(read_config_file(home))


def completed(config: Config) -> Settings:
    return in_force(config, os.environ, [name for name in presets.CLI_PRESETS if shutil.which(name)])


def read_config_file(home: Home) -> Config:
    text = _config_text(home)
    with files.naming(home.config_file):
        return parse_config(text)


def save_config_file(home: Home, before: str | None, after: str | None) -> None:
    """Save a command's edit, and tell a running server that the file is complete, so that a removal applies."""
    if after != before:
        files.save_edit(home.config_file, before, after)
    files.write_atomically(_confirmation_file(home), str(files.stamp(home.config_file)).encode())


class WatchedSettings:
    """The settings of a running server, which follow the edits of gateway.toml and outlast its saves."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._confirmation_file = _confirmation_file(home)
        self._stamps = self._current_stamps()
        text = _config_text(home)
        with files.naming(home.config_file):
            self._reading = saves.read_whole(text)
        self.settings = completed(self._reading.config)

    def has_changed(self) -> bool:
        return self._current_stamps() != self._stamps

    def reload(self) -> str | None:
        """Take up the file, and return a notice if a part of it is held back. A bad file only raises."""
        self._stamps = self._current_stamps()
        text = _config_text(self._home)
        with files.naming(self._home.config_file):
            reading = saves.read_whole(text) if self._is_confirmed() else saves.read_edit(self._reading, text)
        self.settings, self._reading = completed(reading.config), reading
        return reading.notice() and f"{self._home.config_file}: {reading.notice()}"

    def _current_stamps(self) -> tuple[object, object]:
        return files.stamp(self._home.config_file), files.stamp(self._confirmation_file)

    def _is_confirmed(self) -> bool:
        """Whether a command has vouched for the very file that was read. A missing file has nothing to vouch for."""
        stamp = self._stamps[0]
        with contextlib.suppress(OSError):
            if stamp and stamp == files.stamp(self._home.config_file):
                return self._confirmation_file.read_bytes() == str(stamp).encode()
        return False


def _config_text(home: Home) -> str:
    return files.read_text(home.config_file) if os.path.lexists(home.config_file) else ""


def _confirmation_file(home: Home) -> Path:
    return home.state_folder / "settings-saved"
