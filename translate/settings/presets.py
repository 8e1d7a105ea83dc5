"""The providers that the gateway knows by name: for `gateway add`, and to offer when nothing is configured."""

import re
from collections.abc import Collection, Mapping

from msgspec import Struct

from translate.core.config import Config, Provider
from translate.core.failures import UserError
from translate.core.jsontext import Json
from translate.settings.config_file import parse_provider

LOCAL_PORTS_VARIABLE = "GATEWAY_LOCAL_PORTS"


class Preset(Struct, frozen=True):
    """A provider that the gateway knows by name."""

    title: str
    table: Json  # The provider as gateway.toml has it.
    key_variable: str | None = None  # The variable for a hosted service's key.
    port: int | None = None  # The usual port of a local server.

    def local_url(self, port: int | None = None) -> str:
        return f"http://127.0.0.1:{port or self.port}/v1"


def _chat(**settings: str) -> Json:
    return {"type": "chat-completions", **settings}


PRESETS = {
    "claude": Preset("Claude plan, through the Claude Code CLI", {"type": "claude-subscription"}),
    "copilot": Preset("Copilot plan, through the Copilot CLI", {"type": "copilot-subscription"}),
    "chatgpt": Preset("ChatGPT plan", {"type": "codex-subscription"}),
    "anthropic": Preset("Anthropic API", {"type": "anthropic-api"}, "ANTHROPIC_API_KEY"),
    "openai": Preset("OpenAI API", {"type": "responses-api", "baseUrl": "https://api.openai.com/v1"}, "OPENAI_API_KEY"),
    "azure": Preset("Azure OpenAI", {"type": "responses-api"}, "AZURE_OPENAI_API_KEY"),
    "openrouter": Preset(
        "OpenRouter", _chat(baseUrl="https://openrouter.ai/api/v1", dialect="openrouter"), "OPENROUTER_API_KEY"
    ),
    "deepseek": Preset("DeepSeek", _chat(baseUrl="https://api.deepseek.com", dialect="deepseek"), "DEEPSEEK_API_KEY"),
    "gemini": Preset(
        "Gemini API",
        _chat(baseUrl="https://generativelanguage.googleapis.com/v1beta/openai", dialect="gemini"),
        "GEMINI_API_KEY",
    ),
    "ollama": Preset("Ollama", _chat(dialect="ollama"), port=11434),
    "lmstudio": Preset("LM Studio", _chat(dialect="lmstudio"), port=1234),
    "vllm": Preset("vLLM", _chat(dialect="vllm"), port=8000),
    "llamacpp": Preset("llama.cpp", _chat(dialect="llamacpp"), port=8080),
}
CLI_PRESETS = ("claude", "copilot")

# A key that is set beside one of these is meant for that address, and must not go to the vendor's.
_BASE_URL_VARIABLES = {"anthropic": "ANTHROPIC_BASE_URL", "openai": "OPENAI_BASE_URL"}
DETECTION_VARIABLES = (
    *filter(None, (preset.key_variable for preset in PRESETS.values())),
    *_BASE_URL_VARIABLES.values(),
    LOCAL_PORTS_VARIABLE,
)


def table_of(name: str, environ: Mapping[str, str]) -> Json:
    """Return a preset's table, with the address from the environment or else its usual one."""
    preset = PRESETS[name]
    if preset.port:
        return preset.table | {"baseUrl": preset.local_url(_local_ports(environ.get(LOCAL_PORTS_VARIABLE)).get(name))}
    base_url = environ.get(_BASE_URL_VARIABLES.get(name, ""))
    return preset.table | ({"baseUrl": base_url} if base_url else {})


def detect(environ: Mapping[str, str], commands_on_path: Collection[str], config: Config) -> dict[str, Provider]:
    """Return the providers that may be there besides the configured ones.

    A CLI or a local server shows models only if its discovery succeeds.
    """
    tables = {name: PRESETS[name].table for name in CLI_PRESETS if name in commands_on_path}
    for name, preset in PRESETS.items():
        if name != "azure" and environ.get(preset.key_variable or "", "").strip():
            tables[name] = table_of(name, environ) | {"apiKeyEnv": preset.key_variable}
    for name, port in _local_ports(environ.get(LOCAL_PORTS_VARIABLE)).items():
        # A port does not prove which server it is, so discovery finds the dialect.
        tables[name] = _chat(baseUrl=PRESETS[name].local_url(port))
    is_this_gateway = re.compile(rf"http://(127\.0\.0\.1|localhost):{config.port}\b").match
    return {
        name: _detected(name, table)
        for name, table in tables.items()
        if name not in config.providers and not is_this_gateway(table.get("baseUrl", ""))
    }


def _detected(name: str, table: Json) -> Provider:
    """Parse a detected provider. Only its address can be wrong, so an error names the variable, not a file."""
    try:
        return parse_provider(name, table)
    except UserError:
        variable = _BASE_URL_VARIABLES.get(name, LOCAL_PORTS_VARIABLE)
        raise UserError(f"${variable} gives no plain http:// or https:// address. Correct it, or unset it.") from None


def _local_ports(setting: str | None) -> dict[str, int]:
    usual = {name: preset.port for name, preset in PRESETS.items() if preset.port}
    if setting is None:
        return usual
    return {name: int(port) for name, port in re.findall(r"(\w+)=(\d{1,5})", setting) if name in usual}
