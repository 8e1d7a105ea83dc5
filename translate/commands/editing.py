"""The edits that `gateway default` and `gateway remove` make to gateway.toml."""

from collections.abc import Collection

from msgspec import Struct

from translate.core.config import Config, KeyedProvider
from translate.settings.config_file import parse_config
from translate.settings.toml_lines import TomlLines
from translate.stages.route.index import ModelIndex


class Removal(Struct, frozen=True):
    """The text of gateway.toml without a provider, and the other settings that go because they lead to it."""

    text: str
    aliases: list[str]
    default_model: str | None


def with_default(config_text: str, model: str) -> str:
    file = TomlLines(config_text)
    file.put((), {"defaultModel": model})
    return file.text()


def without_provider(config_text: str, provider_id: str, index: ModelIndex) -> Removal:
    """Remove a provider, with the aliases and the default model that lead to it.

    Detection is kept off, because it would otherwise begin when the last provider goes, and could bring that one back.
    """
    config, file = parse_config(config_text), TomlLines(config_text)
    aliases = [alias for alias in config.aliases if leads_to(alias, provider_id, index)]
    default = config.default_model if leads_to(config.default_model, provider_id, index) else None
    if list(config.providers) == [provider_id] and config.detect is None:
        file.put((), {"detect": False})
    file.remove_entry("providers", provider_id)
    for alias in aliases:
        file.remove_entry("aliases", alias)
    if default:
        file.remove(("defaultModel",))
    return Removal(file.text(), aliases, default)


def leads_to(name: object, provider_id: str, index: ModelIndex) -> bool:
    """Whether a setting's value is a name of one of the provider's models."""
    if not isinstance(name, str):
        return False
    target = index.find(name)
    qualified = index.config.aliases.get(name, name)
    return target.provider_id == provider_id if target else qualified.startswith(f"{provider_id}/")


def key_files(config: Config, *, without: Collection[str] = ()) -> list[str]:
    """Return the key files that the settings name, leaving out some providers."""
    users = [provider for name, provider in config.providers.items() if name not in without]
    accounts = [*users, config.search and config.search.account]
    return [one.api_key_file for one in accounts if isinstance(one, KeyedProvider) and one.api_key_file]
