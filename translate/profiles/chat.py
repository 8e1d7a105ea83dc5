"""Where servers that all claim the Chat API differ in what they accept."""

from urllib.parse import urlsplit

from msgspec import Struct

from translate.core.config import ChatCompletions, DialectName
from translate.core.turn import Target


class Dialect(Struct, frozen=True):
    """What one kind of Chat server accepts. The defaults suit a server that we know nothing about."""

    forces_calls: bool = True  # It heeds `tool_choice` as a string.
    names_choice: bool = False  # It heeds `tool_choice` as an object.
    takes_schema: bool = True
    needs_reasoning_field: bool = False
    needs_call_signature: bool = False
    is_openrouter: bool = False


_DIALECTS: dict[DialectName | None, Dialect] = {
    "vllm": Dialect(names_choice=True),
    "ollama": Dialect(forces_calls=False),
    "deepseek": Dialect(forces_calls=False, takes_schema=False, needs_reasoning_field=True),
    "openrouter": Dialect(names_choice=True, is_openrouter=True),
    "gemini": Dialect(names_choice=True, needs_call_signature=True),
}
_HOSTS: dict[str | None, DialectName] = {
    "api.deepseek.com": "deepseek",
    "openrouter.ai": "openrouter",
    "generativelanguage.googleapis.com": "gemini",
}


def dialect_name(provider: ChatCompletions) -> DialectName | None:
    return provider.dialect or _HOSTS.get(urlsplit(provider.base_url).hostname)


def dialect_of(provider: ChatCompletions, target: Target) -> Dialect:
    return _DIALECTS.get(dialect_name(provider) or target.info.dialect, Dialect())
