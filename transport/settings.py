"""The configuration in force: gateway.toml, the environment, and what can be detected."""

import os
import shutil
from dataclasses import dataclass

from msgspec.structs import replace

from translate import presets
from translate.config import Config
from translate.config_file import parse_config
from translate.failures import UserError
from transport import files
from transport.home import Home


@dataclass(frozen=True)
class Settings:
    """`guessed` names the providers that may well not be there: CLIs on PATH, and the usual local ports."""

    config: Config
    guessed: frozenset[str] = frozenset()


def load_settings(home: Home) -> Settings:
    config = read_config_file(home)
    if port := os.environ.get("GATEWAY_PORT"):
        if not (port.isdecimal() and 0 < int(port) < 65_536):
            raise UserError("GATEWAY_PORT must be a number from 1 to 65535.")
        config = replace(config, port=int(port))
    if not config.detects:
        return Settings(config)
    found = presets.detect(os.environ, [name for name in presets.CLI_PRESETS if shutil.which(name)], config.port)
    extra = {name: provider for name, provider in found.items() if name not in config.providers}
    guessed = frozenset(name for name in extra if presets.PRESETS[name].key_variable is None)
    return Settings(replace(config, providers=config.providers | extra), guessed)


def read_config_file(home: Home) -> Config:
    if not os.path.lexists(home.config_file):
        return Config()
    text = files.read_text(home.config_file)
    try:
        return parse_config(text)
    except UserError as error:
        raise UserError(f"{home.config_file}: {error}") from None
