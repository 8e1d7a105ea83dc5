"""The model servers that people run themselves, and how each treats its context window."""

from urllib.parse import urlsplit

from msgspec import Struct

from translate.core.config import ChatCompletions, KeyedProvider
from translate.core.turn import Target
from translate.profiles.hosts import service_at

SMALL_WINDOW = 32_000  # Codex's own prompt alone takes about 5,000 tokens.

LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "::1")


class LocalServer(Struct, frozen=True):
    """What one kind of local server does with a prompt that is too long, and how to give it more room."""

    title: str
    window_fix: str  # `{size}` stands for the context window to ask for.
    cuts_prompts: bool = False  # It drops what does not fit, and reports no error.
    loads_on_demand: bool = False  # A model has no context window until a request has loaded it.

    def fix(self, needed_tokens: int = 0) -> str:
        """Return the advice that gives the server a context window with room to spare for this many tokens."""
        return self.window_fix.format(size=max(65_536, 1 << (needed_tokens * 3 // 2).bit_length()))


LOCAL_SERVERS: dict[str | None, LocalServer] = {
    "ollama": LocalServer(
        "Ollama", "Start Ollama with OLLAMA_CONTEXT_LENGTH={size}.", cuts_prompts=True, loads_on_demand=True
    ),
    "lmstudio": LocalServer(
        "LM Studio", "Load the model in LM Studio with a context length of {size}.", loads_on_demand=True
    ),
    "vllm": LocalServer("vLLM", "Start vLLM with --max-model-len {size}."),
    "llamacpp": LocalServer("llama.cpp", "Start llama-server with -c {size}."),
    "sglang": LocalServer("SGLang", "Start SGLang with --context-length {size}."),
}


def local_server_of(target: Target) -> LocalServer | None:
    """Return the kind of local server behind a model. A hosted service is none, whatever software it runs."""
    provider = target.provider
    if not isinstance(provider, KeyedProvider) or service_at(provider.base_url):
        return None
    configured = provider.dialect if isinstance(provider, ChatCompletions) else None
    return LOCAL_SERVERS.get(configured or target.info.dialect)


def is_run_by_user(target: Target) -> bool:
    """Whether the model's server is one that the user starts and stops."""
    address = target.provider.base_url if isinstance(target.provider, KeyedProvider) else ""
    return urlsplit(address).hostname in LOOPBACK_HOSTS or local_server_of(target) is not None
