"""Reads and saves gateway.toml, and completes it from the environment and the CLIs on PATH."""

import os
import shutil

from translate.core.config import Config
from translate.core.user_error import UserError
from translate.settings import presets
from translate.settings.config_file import parse_config
from translate.settings.in_force import Settings, in_force, is_unfinished_save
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
    """Save a command's edit. The file is never left blank, which a running server would take for an unfinished save."""
    if after != before:
        files.save_edit(home.config_file, before, "version = 1\n" if is_unfinished_save(after or "") else after)


class WatchedSettings:
    """The settings of a running server, which follow the edits of gateway.toml and outlast its saves."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._stamp = files.stamp(home.config_file)
        self.settings = load_settings(home)

    def has_changed(self) -> bool:
        return files.stamp(self._home.config_file) != self._stamp

    def reload(self) -> None:
        """Take up the file. If it is missing, blank or wrong, raise a UserError and keep the settings as they are."""
        self._stamp = files.stamp(self._home.config_file)
        text = _config_text(self._home)
        with files.naming(self._home.config_file):
            if is_unfinished_save(text):
                raise UserError("it is missing or empty, as during a save. If you meant that, run `gateway restart`.")
            config = parse_config(text)
        self.settings = completed(config)


def _config_text(home: Home) -> str:
    return files.read_text(home.config_file) if os.path.lexists(home.config_file) else ""
