"""The hosted services that the gateway knows, by their addresses."""

import re
from functools import lru_cache
from typing import get_args
from urllib.parse import urlsplit

from translate.core.config import ChatCompletions, KeyedProvider, LocalDialectName

LOCAL_DIALECTS: tuple[str, ...] = get_args(LocalDialectName)

# A service that speaks Chat Completions has the name of its dialect.
_HOSTS = {
    "openai": r"api\.openai\.com",
    "azure": r".+\.(openai\.azure\.com|cognitiveservices\.azure\.com|services\.ai\.azure\.com)",
    "anthropic": r"api\.anthropic\.com",
    "bedrock": r"bedrock-runtime\..+\.amazonaws\.com|bedrock-mantle\..+\.api\.aws",
    "openrouter": r"(eu\.)?openrouter\.ai",
    "vercel": r"ai-gateway\.vercel\.sh",
    "gemini": r"generativelanguage\.googleapis\.com",
    "deepseek": r"api\.deepseek\.com",
    "moonshot": r"api\.moonshot\.(ai|cn)",
    "kimi-code": r"api\.kimi\.com",
    "zai": r"api\.z\.ai|open\.bigmodel\.cn",
    "minimax": r"api\.(minimax\.io|minimaxi\.com)",
    "qwen": r"(.+\.)?dashscope(-\w+)?\.aliyuncs\.com",
    "xai": r"api\.x\.ai",
    "mistral": r"(api|codestral)\.mistral\.ai",
    "groq": r"api\.groq\.com",
    "cerebras": r"api\.cerebras\.ai",
    "together": r"api\.together\.(ai|xyz)",
    "fireworks": r"api\.fireworks\.ai",
    "deepinfra": r"api\.deepinfra\.com",
    "huggingface": r"router\.huggingface\.co",
    "nvidia": r"integrate\.api\.nvidia\.com",
    "ollama-cloud": r"ollama\.com",
}


def service_of(provider: KeyedProvider) -> str | None:
    """Return the hosted service behind a provider, or None for a local or unknown server.

    A configured dialect also names the service, because a proxy in front of it has an address of its own.
    """
    dialect = provider.dialect if isinstance(provider, ChatCompletions) else None
    return service_at(provider.base_url) or (dialect if dialect in _HOSTS else None)


@lru_cache
def service_at(url: str) -> str | None:
    host = urlsplit(url).hostname or ""
    return next((name for name, pattern in _HOSTS.items() if re.fullmatch(pattern, host)), None)
