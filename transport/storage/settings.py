"""Reads gateway.toml, and completes it from the environment and the CLIs on PATH."""

import os
import shutil

from translate.core.config import Config
from translate.settings import presets
from translate.settings.config_file import parse_config
from translate.settings.in_force import Settings, in_force
from transport.host import files
from transport.host.home import Home


def load_settings(home: Home) -> Settings:
    return in_force(read_config_file(home), os.environ, [name for name in presets.CLI_PRESETS if shutil.which(name)])


def read_config_file(home: Home) -> Config:
    if not os.path.lexists(home.config_file):
        return Config()
    text = files.read_text(home.config_file)
    with files.naming(home.config_file):
        return parse_config(text)
