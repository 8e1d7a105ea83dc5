"""The configuration in force: gateway.toml, the environment, and what can be detected."""

from collections.abc import Collection, Mapping

from msgspec import Struct
from msgspec.structs import asdict, replace

from translate.core.config import CliProvider, Config
from translate.core.failures import Failure
from translate.core.user_error import UserError
from translate.profiles.detected import DetectedConfig
from translate.settings import presets


class Settings(Struct, frozen=True):
    """The configuration in force, with the detected providers included."""

    config: Config
    guessed: frozenset[str] = frozenset()  # Providers that may not be there: CLIs on PATH, the usual local ports.

    def is_gone(self, provider_id: str, failure: Failure) -> bool:
        """Whether a failed discovery takes a provider's models off the list. A CLI that is only offline keeps them."""
        if provider_id not in self.guessed:
            return False
        return failure.code.final or not isinstance(self.config.providers[provider_id], CliProvider)


def in_force(config: Config, environ: Mapping[str, str], commands_on_path: Collection[str]) -> Settings:
    if port := environ.get("GATEWAY_PORT"):
        if not (port.isdecimal() and 0 < int(port) < 65_536):
            raise UserError("GATEWAY_PORT must be a number from 1 to 65535.")
        config = replace(config, port=int(port))
    if not config.detects:
        return Settings(config)
    found = presets.detect(environ, commands_on_path, config)
    detected = DetectedConfig(
        **asdict(replace(config, providers=config.providers | found)),
        guessed=frozenset(name for name in found if not presets.PRESETS[name].key_variables),
        yielding=frozenset(name for name in found if presets.yields(name, environ)),
        incidental=frozenset(name for name in found if presets.PRESETS[name].has_generic_key),
    )
    return Settings(detected, detected.guessed)


def is_unfinished_save(text: str) -> bool:
    """Whether gateway.toml is as an editor leaves it between emptying or renaming the file and writing it again."""
    return not text.strip()
