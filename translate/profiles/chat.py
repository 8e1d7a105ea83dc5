"""Where servers that all claim the Chat API differ in what they accept."""

import re
from functools import lru_cache
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from translate.core.config import ChatCompletions, DialectName
from translate.core.jsontext import Json
from translate.core.turn import Target
from translate.profiles.hosts import service_at


class Thinking(Struct, frozen=True):
    """The body fields that tell a server how much its model is to think."""

    effort_path: tuple[str, ...] = ("reasoning_effort",)  # Where the effort goes. If this is empty, nowhere.
    effort_values: Json = {}  # What is sent for an effort, where that is not its name.
    needs_known_efforts: bool = False  # Many of its models refuse an effort, so one goes only where they are known.
    on: Json = {}  # Sent with any effort but "none".
    off: Json | None = None  # Sent for "none". Without it, "none" goes as any other effort does.
    unless_off: Json = {}  # Sent also when no effort is named.


class Dialect(Struct, frozen=True):
    """What one kind of Chat server accepts. The defaults suit a server that we know nothing about."""

    thinking: Thinking = Thinking()
    forces_calls: bool = True  # It heeds `tool_choice` as a string.
    names_choice: bool = False  # It heeds `tool_choice` as an object.
    takes_schema: bool = True  # It takes a JSON Schema in `response_format`.
    takes_stream_options: bool = True
    takes_empty_content: bool = True  # An assistant message may have "" beside its calls.
    takes_cache_key: bool = False
    takes_files: bool = False  # A user message may have a PDF as a `file` part.
    needs_reasoning_field: bool = False  # Every assistant message must have `reasoning_content`.
    needs_call_signature: bool = False
    needs_short_ids: bool = False  # A call id must be nine letters or digits, whatever the model's name.
    needs_typed_properties: bool = False  # Every property of a tool must have a type or a union, and not both.
    max_stop_sequences: int = 4
    output_limit_field: str = "max_tokens"
    default_max_tokens: int | None = None  # For a server whose own default cuts answers short.
    session_header: str | None = None  # The header that keeps a thread on one back end, and so on one cache.
    cache_marker: Literal["request", "parts"] | None = None  # Where `cache_control` goes.
    fixed_fields: Json = {}  # Sent with every request.
    tool_fields: Json = {}  # Sent with every request that has tools.


_NESTED_EFFORT = Thinking(("reasoning", "effort"))
_KNOWN_EFFORTS_ONLY = Thinking(needs_known_efforts=True)
_ENABLED, _DISABLED = {"thinking": {"type": "enabled"}}, {"thinking": {"type": "disabled"}}

# Gemini refuses `reasoning_effort` beside its own configuration, which is the only way to ask for thoughts.
_GEMINI_CONFIG = ("extra_body", "google", "thinking_config")
_GEMINI_LEVELS = Thinking(
    (*_GEMINI_CONFIG, "thinking_level"),
    effort_values={"xhigh": "high", "max": "high"},
    off={"reasoning_effort": "none"},
    unless_off={"extra_body": {"google": {"thinking_config": {"include_thoughts": True}}}},
)
_GEMINI_BUDGETS = replace(
    _GEMINI_LEVELS,
    effort_path=(*_GEMINI_CONFIG, "thinking_budget"),
    effort_values={"minimal": 1024, "low": 1024, "medium": 8192, "high": 24_576, "xhigh": 24_576, "max": 24_576},
)

_DIALECTS: dict[DialectName, Dialect] = {
    "vllm": Dialect(names_choice=True),
    "llamacpp": Dialect(),
    "ollama": Dialect(forces_calls=False),
    "lmstudio": Dialect(),
    "sglang": Dialect(names_choice=True),
    "deepseek": Dialect(Thinking(off=_DISABLED), forces_calls=False, takes_schema=False, needs_reasoning_field=True),
    "openrouter": Dialect(_NESTED_EFFORT, names_choice=True, takes_files=True, session_header="x-session-id"),
    "gemini": Dialect(_GEMINI_LEVELS, names_choice=True, needs_call_signature=True),
    "vercel": Dialect(_NESTED_EFFORT, names_choice=True, takes_files=True),
    "moonshot": Dialect(
        Thinking(off=_DISABLED),
        forces_calls=False,
        takes_empty_content=False,
        takes_cache_key=True,
        needs_reasoning_field=True,
        needs_typed_properties=True,
    ),
    "zai": Dialect(
        Thinking(off=_DISABLED, unless_off={"thinking": {"type": "enabled", "clear_thinking": False}}),
        forces_calls=False,
        takes_schema=False,
        max_stop_sequences=1,
        tool_fields={"tool_stream": True},
    ),
    "qwen": Dialect(
        Thinking(
            needs_known_efforts=True,
            on={"enable_thinking": True},
            off={"enable_thinking": False},
            unless_off={"preserve_thinking": True},
        ),
        forces_calls=False,
        takes_schema=False,
    ),
    "mistral": Dialect(
        _KNOWN_EFFORTS_ONLY, names_choice=True, takes_stream_options=False, takes_cache_key=True, needs_short_ids=True
    ),
    "groq": Dialect(),
    "cerebras": Dialect(takes_cache_key=True),
    "together": Dialect(Thinking(on={"reasoning": {"enabled": True}}, off={"reasoning": {"enabled": False}})),
    "fireworks": Dialect(takes_cache_key=True),
    "deepinfra": Dialect(),
    "huggingface": Dialect(),
    "nvidia": Dialect(_KNOWN_EFFORTS_ONLY, default_max_tokens=16_384),
}

# The fields in which some of a server's models differ from its row, by a pattern for the start of their names.
_MODEL_EXCEPTIONS: dict[DialectName, dict[str, Json]] = {
    "openrouter": {r"~?anthropic/": {"cache_marker": "request"}, r"~?qwen/": {"cache_marker": "parts"}},
    "vercel": {r"anthropic/|minimax/": {"fixed_fields": {"providerOptions": {"gateway": {"caching": "auto"}}}}},
    "gemini": {
        r"(models/)?gemini-2\.5": {"thinking": _GEMINI_BUDGETS},
        r"(models/)?(gemini-2\.0|gemma)": {"thinking": _KNOWN_EFFORTS_ONLY},
    },
    "moonshot": {r"kimi-k2": {"thinking": Thinking(effort_path=(), on=_ENABLED, off=_DISABLED)}},
    "cerebras": {r".*glm": {"thinking": Thinking(unless_off={"clear_thinking": False})}},
    "fireworks": {r".*(glm|kimi)": {"thinking": Thinking(unless_off={"reasoning_history": "preserved"})}},
}

# These are known only by their addresses. Their reasoning models refuse `stop`, and OpenAI's also `max_tokens`.
_OTHER_SERVICES: dict[str | None, Dialect] = {
    "openai": Dialect(takes_files=True, max_stop_sequences=0, output_limit_field="max_completion_tokens"),
    "azure": Dialect(max_stop_sequences=0, output_limit_field="max_completion_tokens"),
    "xai": Dialect(max_stop_sequences=0),
}

_DIALECT_OF_SERVICE: dict[str | None, DialectName] = {name: name for name in _DIALECTS}
_DIALECT_OF_SERVICE |= {"kimi-code": "moonshot", "ollama-cloud": "ollama"}


def dialect_name(provider: ChatCompletions) -> DialectName | None:
    """Return the dialect that a provider's settings or address name."""
    return provider.dialect or _DIALECT_OF_SERVICE.get(service_at(provider.base_url))


def dialect_of(provider: ChatCompletions, target: Target) -> Dialect:
    """Return what a server accepts for one model."""
    name = dialect_name(provider) or target.info.dialect
    return _for_model(name, target.model) if name else _OTHER_SERVICES.get(service_at(provider.base_url), Dialect())


@lru_cache
def _for_model(name: DialectName, model: str) -> Dialect:
    exceptions = _MODEL_EXCEPTIONS.get(name, {})
    changes = next((fields for pattern, fields in exceptions.items() if re.match(pattern, model, re.IGNORECASE)), {})
    return replace(_DIALECTS[name], **changes)
