"""From a preset and the environment to a provider: for `gateway add`, and to offer when nothing is configured."""

import contextlib
import re
from collections.abc import Collection, Iterator, Mapping
from urllib.parse import urlsplit

from translate.core.config import Config, KeyedProvider, Provider
from translate.core.jsontext import Json
from translate.core.user_error import UserError
from translate.profiles.presets import PRESETS as PRESETS
from translate.profiles.presets import Preset
from translate.settings.config_file import parse_provider

LOCAL_PORTS_VARIABLE = "GATEWAY_LOCAL_PORTS"
CLI_PRESETS = ("claude", "copilot")
DETECTION_VARIABLES = (
    *(name for row in PRESETS.values() for name in (*row.key_variables, *row.url_variables, *row.region_variables)),
    LOCAL_PORTS_VARIABLE,
)

# What version 0.1.0 looked for. Never add to it: people's default models and bare names rest on these alone.
_FIRST_SIGNS = {
    *("claude", "copilot", "ollama", "lmstudio", "vllm", "llamacpp"),
    *("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "OPENROUTER_API_KEY", "DEEPSEEK_API_KEY", "GEMINI_API_KEY"),
}
_SETTINGS_FOR_KEY: dict[tuple[str, str | None], Json] = {
    ("anthropic-api", "ANTHROPIC_AUTH_TOKEN"): {"authStyle": "bearer"}
}


def table_of(name: str, environ: Mapping[str, str]) -> Json:
    """Return a preset's table, with the address from the environment or else its usual one, if it has one."""
    preset = PRESETS[name]
    if preset.port:
        return preset.table | {"baseUrl": preset.local_url(_local_ports(environ).get(name))}
    base_url = _url_in(environ, preset)
    return preset.table | ({"baseUrl": base_url} if base_url else {})


def lacks_address(preset: Preset, table: Json) -> bool:
    """Whether the account's own address is still unknown. The route's default would send the key to another vendor."""
    return preset.url_pattern is not None and "baseUrl" not in table


def settings_for_key(table: Json, variable: str | None) -> Json:
    """Return the settings that a key from this variable needs."""
    return _SETTINGS_FOR_KEY.get((table["type"], variable), {})


def account_url(preset: Preset, address: str) -> str:
    """Return the base URL for an address of the user's own account, which consoles show with various paths."""
    path = urlsplit(preset.usual_url).path
    root = path.removesuffix("/v1")
    return re.sub(rf"^(\w+://[^/]+)({root}(/.*)?)?$", rf"\g<1>{path}", address.strip().rstrip("/"))


def example_provider(name: str) -> Provider | None:
    """Return a preset as a provider without a key, to show what it would be sent."""
    if (preset := PRESETS.get(name)) is None:
        return None
    has_own_url = preset.port or preset.url_pattern
    return parse_provider(name, preset.table | ({"baseUrl": preset.usual_url} if has_own_url else {}))


def detect(environ: Mapping[str, str], commands_on_path: Collection[str], config: Config) -> dict[str, Provider]:
    """Return the providers that may be there besides the configured ones, with those that yield at the end.

    A CLI or a local server shows models only if its discovery succeeds.
    """
    is_this_gateway = re.compile(rf"http://(127\.0\.0\.1|localhost):{config.port}\b").match
    found: dict[str, Provider] = {}
    later: dict[str, Provider] = {}
    for name, table in _candidates(environ, commands_on_path):
        if name in config.providers or is_this_gateway(table.get("baseUrl", "")):
            continue
        if not yields(name, environ):
            found[name] = _detected(name, table)
        elif not _is_configured(table, config):
            with contextlib.suppress(UserError):  # A wrong address must not stop a gateway that worked.
                later[name] = parse_provider(name, table)
    return found | dict(sorted(later.items(), key=lambda entry: PRESETS[entry[0]].has_generic_key))


def yields(name: str, environ: Mapping[str, str]) -> bool:
    """Whether a detected provider leaves the default model and the bare names to the others."""
    return (PRESETS[name].key_variable_in(environ) or name) not in _FIRST_SIGNS


def _candidates(environ: Mapping[str, str], commands_on_path: Collection[str]) -> Iterator[tuple[str, Json]]:
    yield from ((name, PRESETS[name].table) for name in CLI_PRESETS if name in commands_on_path)
    for name, preset in PRESETS.items():
        variable = preset.key_variable_in(environ)
        if not (variable and re.match(preset.key_pattern, environ[variable].strip())):
            continue
        table = table_of(name, environ)
        if not lacks_address(preset, table):
            yield name, table | {"apiKeyEnv": variable} | settings_for_key(table, variable)
    for name, port in _local_ports(environ).items():
        # A port does not prove which server it is, so discovery finds the dialect.
        yield name, {"type": PRESETS[name].table["type"], "baseUrl": PRESETS[name].local_url(port)}


def _is_configured(table: Json, config: Config) -> bool:
    """Whether the user has already said, under another id, where this key goes or how this address is used."""
    keyed = [provider for provider in config.providers.values() if isinstance(provider, KeyedProvider)]
    taken = {value for provider in keyed for value in (provider.api_key_env, provider.base_url) if value}
    return not taken.isdisjoint((table.get("apiKeyEnv"), table.get("baseUrl")))


def _detected(name: str, table: Json) -> Provider:
    """Parse a detected provider. Only its address can be wrong, so an error names the variable, not a file."""
    try:
        return parse_provider(name, table)
    except UserError:
        variable = next(iter(PRESETS[name].url_variables), LOCAL_PORTS_VARIABLE)
        raise UserError(f"${variable} gives no plain http:// or https:// address. Correct it, or unset it.") from None


def _url_in(environ: Mapping[str, str], preset: Preset) -> str | None:
    if address := next(filter(None, map(environ.get, preset.url_variables)), None):
        return account_url(preset, address) if preset.url_pattern else address
    region = next(filter(None, map(environ.get, preset.region_variables)), "")
    return preset.usual_url.replace("REGION", region) if re.fullmatch(r"[a-z0-9-]+", region) else None


def _local_ports(environ: Mapping[str, str]) -> dict[str, int]:
    usual = {name: preset.port for name, preset in PRESETS.items() if preset.port}
    if (setting := environ.get(LOCAL_PORTS_VARIABLE)) is None:
        return usual
    return {name: int(port) for name, port in re.findall(r"(\w+)=(\d{1,5})", setting) if name in usual}
