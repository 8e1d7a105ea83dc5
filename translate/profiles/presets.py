"""The providers that the gateway knows by name, one row each. Detection offers them in this order."""

from collections.abc import Mapping

from msgspec import Struct

from translate.core.config import AnthropicApi, KeyedProvider, Provider
from translate.core.jsontext import Json
from translate.profiles.hosts import service_at, service_of

LISTING = "/models"


class Preset(Struct, frozen=True):
    """A provider that the gateway knows by name."""

    title: str
    table: Json  # The provider as gateway.toml has it.
    key_variables: tuple[str, ...] = ()  # Where a hosted service's key usually is. The first that is set counts.
    default_model: str | None = None
    port: int | None = None  # The usual port of a local server.
    # The path that refuses a wrong key and runs no inference. It is None if no such path is known.
    key_check: str | None = LISTING
    may_lack_listing: bool = False
    key_pattern: str = ""  # How its keys start, where that tells them from another preset's in the same variable.
    has_generic_key: bool = False  # People set its variable for other purposes than to chat.
    url_variables: tuple[str, ...] = ()  # A key that is set beside one of these is meant for that address.
    url_pattern: str | None = None  # The address, where it differs by account. NAME or REGION stands for that part.
    region_variables: tuple[str, ...] = ()

    @property
    def usual_url(self) -> str:
        """The address of a preset on an API route, or the pattern of it."""
        return self.local_url() if self.port else self.url_pattern or self.table.get("baseUrl", AnthropicApi().base_url)

    def local_url(self, port: int | None = None) -> str:
        return f"http://127.0.0.1:{port or self.port}/v1"

    def key_variable_in(self, environ: Mapping[str, str]) -> str | None:
        """Return the first of its key variables that is set."""
        return next((name for name in self.key_variables if environ.get(name, "").strip()), None)


def _chat(dialect: str, address: str | None = None) -> Json:
    return {"type": "chat-completions", **({"baseUrl": f"https://{address}"} if address else {}), "dialect": dialect}


def _responses(address: str) -> Json:
    return {"type": "responses-api", "baseUrl": f"https://{address}"}


def _messages(address: str) -> Json:
    return {"type": "anthropic-api", "baseUrl": f"https://{address}"}


PRESETS = {
    "claude": Preset("Claude plan, through the Claude Code CLI", {"type": "claude-subscription"}),
    "copilot": Preset("Copilot plan, through the Copilot CLI", {"type": "copilot-subscription"}),
    "chatgpt": Preset("ChatGPT plan", {"type": "codex-subscription"}),
    "anthropic": Preset(
        "Anthropic API",
        {"type": "anthropic-api"},
        ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
        "claude-opus-5-6",
        url_variables=("ANTHROPIC_BASE_URL",),
    ),
    "openai": Preset(
        "OpenAI API",
        _responses("api.openai.com/v1"),
        ("OPENAI_API_KEY",),
        "gpt-6.2-sol",
        url_variables=("OPENAI_BASE_URL",),
    ),
    "azure": Preset(
        "Azure OpenAI",
        {"type": "responses-api"},
        ("AZURE_OPENAI_API_KEY",),
        "gpt-6.2-sol",
        url_variables=("AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_BASE_URL"),
        url_pattern="https://NAME.openai.azure.com/openai/v1",
    ),
    "openrouter": Preset(
        "OpenRouter",
        _chat("openrouter", "openrouter.ai/api/v1"),
        ("OPENROUTER_API_KEY",),
        "anthropic/claude-sonnet-5.6",
        key_check="/key",
    ),
    "deepseek": Preset("DeepSeek", _chat("deepseek", "api.deepseek.com"), ("DEEPSEEK_API_KEY",), "deepseek-v4-pro"),
    "gemini": Preset(
        "Gemini API",
        _chat("gemini", "generativelanguage.googleapis.com/v1beta/openai"),
        ("GEMINI_API_KEY",),
        "gemini-3.8-flash",
    ),
    "vercel": Preset(
        "Vercel AI Gateway",
        _chat("vercel", "ai-gateway.vercel.sh/v1"),
        ("AI_GATEWAY_API_KEY",),
        "anthropic/claude-sonnet-5.6",
        key_check="/credits",
    ),
    # A plan comes before its vendor's metered API, so that a key that fits both is not charged for tokens unasked.
    "kimi-code": Preset("Kimi Code plan", _messages("api.kimi.com/coding/v1"), ("KIMI_API_KEY",), "kimi-for-coding"),
    "moonshot": Preset("Moonshot", _chat("moonshot", "api.moonshot.ai/v1"), ("MOONSHOT_API_KEY",), "kimi-k3"),
    "zai-coding": Preset(
        "Z.ai coding plan",
        _chat("zai", "api.z.ai/api/coding/paas/v4"),
        ("ZAI_API_KEY", "ZHIPU_API_KEY"),
        "glm-5.3",
        may_lack_listing=True,
    ),
    "zai": Preset(
        "Z.ai",
        _chat("zai", "api.z.ai/api/paas/v4"),
        ("ZAI_API_KEY", "ZHIPU_API_KEY"),
        "glm-5.3",
        may_lack_listing=True,
    ),
    "minimax": Preset(
        "MiniMax", _messages("api.minimax.io/anthropic/v1"), ("MINIMAX_API_KEY",), "MiniMax-M4", may_lack_listing=True
    ),
    "qwen-coding": Preset(
        "Qwen coding plan",
        _chat("qwen", "coding-intl.dashscope.aliyuncs.com/v1"),
        ("DASHSCOPE_API_KEY",),
        "qwen3.7-plus",
        key_check=None,
        may_lack_listing=True,
        key_pattern="sk-sp-",
    ),
    "qwen": Preset(
        "Qwen",
        _chat("qwen", "dashscope-intl.aliyuncs.com/compatible-mode/v1"),
        ("DASHSCOPE_API_KEY",),
        "qwen3.8-max",
        may_lack_listing=True,
        key_pattern="(?!sk-sp-)",
    ),
    "xai": Preset("xAI", _responses("api.x.ai/v1") | {"plainFunctions": True}, ("XAI_API_KEY",), "grok-4.7"),
    "mistral": Preset("Mistral", _chat("mistral", "api.mistral.ai/v1"), ("MISTRAL_API_KEY",), "mistral-medium-latest"),
    "groq": Preset("Groq", _chat("groq", "api.groq.com/openai/v1"), ("GROQ_API_KEY",), "openai/gpt-oss-120b"),
    "cerebras": Preset("Cerebras", _chat("cerebras", "api.cerebras.ai/v1"), ("CEREBRAS_API_KEY",), "gpt-oss-120b"),
    "together": Preset("Together", _chat("together", "api.together.ai/v1"), ("TOGETHER_API_KEY",), "zai-org/GLM-5.3"),
    "fireworks": Preset(
        "Fireworks",
        _chat("fireworks", "api.fireworks.ai/inference/v1"),
        ("FIREWORKS_API_KEY",),
        "accounts/fireworks/models/glm-5p3",
    ),
    "deepinfra": Preset(
        "DeepInfra",
        _chat("deepinfra", "api.deepinfra.com/v1/openai"),
        ("DEEPINFRA_API_KEY",),
        "zai-org/GLM-5.3",
        key_check=None,
    ),
    "nvidia": Preset(
        "NVIDIA",
        _chat("nvidia", "integrate.api.nvidia.com/v1"),
        ("NVIDIA_API_KEY",),
        "nvidia/nemotron-3-ultra-550b-a55b",
        key_check=None,
    ),
    "ollama-cloud": Preset(
        "Ollama Cloud", _chat("ollama", "ollama.com/v1"), ("OLLAMA_API_KEY",), "gpt-oss:120b", key_check=None
    ),
    "huggingface": Preset(
        "Hugging Face",
        _chat("huggingface", "router.huggingface.co/v1"),
        ("HF_TOKEN",),
        "moonshotai/Kimi-K3",
        key_check=None,
        has_generic_key=True,
    ),
    "bedrock": Preset(
        "Amazon Bedrock, GPT models",
        {"type": "responses-api"},
        ("AWS_BEARER_TOKEN_BEDROCK",),
        "global.openai.gpt-6.2-sol",
        key_check=None,
        may_lack_listing=True,
        has_generic_key=True,
        url_pattern="https://bedrock-runtime.REGION.amazonaws.com/openai/v1",
        region_variables=("AWS_REGION", "AWS_DEFAULT_REGION"),
    ),
    "bedrock-claude": Preset(
        "Amazon Bedrock, Claude models",
        {"type": "anthropic-api"},
        ("AWS_BEARER_TOKEN_BEDROCK",),
        "global.anthropic.claude-opus-5-5",
        key_check=None,
        may_lack_listing=True,
        has_generic_key=True,
        url_pattern="https://bedrock-runtime.REGION.amazonaws.com/anthropic/v1",
        region_variables=("AWS_REGION", "AWS_DEFAULT_REGION"),
    ),
    "ollama": Preset("Ollama", _chat("ollama"), port=11434),
    "lmstudio": Preset("LM Studio", _chat("lmstudio"), port=1234),
    "vllm": Preset("vLLM", _chat("vllm"), port=8000),
    "llamacpp": Preset("llama.cpp", _chat("llamacpp"), port=8080),
    "sglang": Preset("SGLang", _chat("sglang"), port=30000),
}


def preset_of(provider_id: str, provider: Provider) -> Preset | None:
    """Return the hosted preset that a provider stands for.

    Its address says most. Behind a proxy, only its id or its dialect can tell.
    """
    if not isinstance(provider, KeyedProvider):
        return None
    service = service_of(provider)

    def likeness(name: str) -> tuple[bool, bool, bool]:
        url = PRESETS[name].usual_url
        return url == provider.base_url, service is not None and service_at(url) == service, name == provider_id

    hosted = [name for name, row in PRESETS.items() if row.key_variables and row.table["type"] == provider.route]
    best = max(hosted, key=likeness)
    return PRESETS[best] if any(likeness(best)) else None
