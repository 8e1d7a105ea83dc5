"""What the rows of a model listing say. Each server has its own names for the same facts, so the names are tables."""

import re
from collections.abc import Iterable

from msgspec import Struct

from translate.core.config import DialectName
from translate.core.jsontext import Json
from translate.core.models import TEXT_ONLY, WITH_IMAGES, ModelInfo, Models, positive
from translate.upstreams.listing.rows import first_size, strings, value_at


class _Signs(Struct, frozen=True):
    """The fields in which a row may say whether its model has one ability."""

    flags: tuple[str, ...]  # The paths of booleans.
    words: dict[str, str]  # The paths of lists, each with the word that it holds if the model is able.


_CHATS = _Signs(
    ("capabilities.completion_chat", "supports_chat"),
    {
        "output_modalities": "text",
        "architecture.output_modalities": "text",
        "supportedGenerationMethods": "generateContent",
    },
)
_SEES = _Signs(
    ("capabilities.vision", "supports_image_in", "supports_image_input", "model_spec.capabilities.supportsVision"),
    {
        "input_modalities": "image",
        "architecture.input_modalities": "image",
        "language.tags": "vision",
        "metadata.tags": "vision",
    },
)
_CALLS_TOOLS = _Signs(
    ("capabilities.function_calling", "supports_tools", "model_spec.capabilities.supportsFunctionCalling"),
    {"supported_parameters": "tools", "supported_features": "tools", "language.tags": "tool-use"},
)
_REASONS = _Signs(("capabilities.reasoning", "supports_reasoning", "thinking"), {"supported_features": "reasoning"})
# These are routers, which turn the usual efforts into whatever the model takes.
_TAKES_USUAL_EFFORTS = _Signs(
    (), {"supported_parameters": "reasoning", "language.tags": "reasoning", "metadata.tags": "reasoning"}
)

_NAME_PATHS = ("display_name", "displayName", "name")
_WINDOW_PATHS = (
    *("max_model_len", "meta.n_ctx", "max_input_tokens", "context_window", "context_length", "max_context_length"),
    *("metadata.context_length", "inputTokenLimit"),
)
_OUTPUT_PATHS = (
    *("max_output_tokens", "max_completion_tokens", "top_provider.max_completion_tokens", "max_tokens"),
    *("metadata.max_tokens", "outputTokenLimit"),
)
_EFFORT_PATHS = (
    "reasoning.supported_efforts",
    "reasoning_efforts",
    "think_efforts.valid_efforts",
    "effort.supported_levels",
)
_DEFAULT_EFFORT_PATHS = ("reasoning.default_effort", "think_efforts.default_effort")
_EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
_RANKS = {effort: rank for rank, effort in enumerate(_EFFORTS)}
_USUAL_EFFORTS = ("low", "medium", "high")

_SERVER_OWNERS: dict[str, DialectName] = {
    "vllm": "vllm",
    "sglang": "sglang",
    "llamacpp": "llamacpp",
    "library": "ollama",
    "organization_owner": "lmstudio",
}
# Other hosts name a model's maker too, so these count only at the maker's own service.
_MAKER_OWNERS: dict[tuple[str | None, str], DialectName] = {
    ("deepseek", "deepseek"): "deepseek",
    ("gemini", "google"): "gemini",
}

_OTHER_KINDS = frozenset(
    (
        *("audio", "embed", "embedding", "image", "image-gen", "moderation", "rerank", "reranking", "speech", "stt"),
        *("transcribe", "transcription", "tts", "video", "video-gen"),
    )
)
_OTHER_NAMES = re.compile(
    r"embed|rerank|whisper|dall-e|moderation|transcribe|imagen-|\b(tts|asr|realtime|image)\b|\b(veo|sora|lyria)-"
    r"|^gpt-.*\b(audio|instruct)\b|^(babbage|davinci)-"
)


def read_rows(rows: Iterable[object], service: str | None) -> Models:
    """Describe the models that can chat, in the order of their rows. A row without a usable id is skipped."""
    return {name: describe(row, service) for name, row in by_id(rows).items() if can_chat(name, row)}


def by_id(rows: Iterable[object], key: str = "id") -> dict[str, Json]:
    named = ((_text(row.get(key)), row) for row in rows if isinstance(row, dict))
    return {name: row for listed, row in named if (name := (listed or "").removeprefix("models/"))}


def can_chat(name: str, row: Json) -> bool:
    kinds = {str(row.get("type")), *(strings(value_at(row, "metadata.tags")) or ())}
    is_other = kinds & _OTHER_KINDS or _OTHER_NAMES.search(name.lower())
    return not is_other and row.get("active") is not False and _has(row, _CHATS) is not False


def describe(row: Json, service: str | None) -> ModelInfo:
    # Tags name abilities only in a row of this type. Elsewhere they are free text.
    row = row | {"language": row if row.get("type") == "language" else None} | _common_to_hosts(row)
    sees, owner = _has(row, _SEES), str(row.get("owned_by"))
    return ModelInfo(
        display_name=_first_text(row, _NAME_PATHS),
        context_window=first_size(row, _WINDOW_PATHS),
        max_output_tokens=first_size(row, _OUTPUT_PATHS),
        input_modalities=None if sees is None else WITH_IMAGES if sees else TEXT_ONLY,
        reasoning_efforts=_efforts(row),
        default_reasoning_effort=_first_text(row, _DEFAULT_EFFORT_PATHS),
        supports_tools=_has(row, _CALLS_TOOLS),
        dialect=_SERVER_OWNERS.get(owner) or _MAKER_OWNERS.get((service, owner)),
    )


def _common_to_hosts(row: Json) -> Json:
    """Sum up the hosts that a router lists for a model. Any that takes tools may answer, so the least window counts."""
    hosts = row["providers"] if isinstance(row.get("providers"), list) else []
    with_tools = [host for host in hosts if value_at(host, "supports_tools") is True]
    windows = list(filter(None, (positive(value_at(host, "context_length")) for host in with_tools or hosts)))
    summary: Json = {"context_length": min(windows)} if windows else {}
    if with_tools or (hosts and all(value_at(host, "supports_tools") is False for host in hosts)):
        summary["supports_tools"] = bool(with_tools)
    return summary


def _efforts(row: Json) -> tuple[str, ...] | None:
    """Return the model's efforts, lowest first."""
    match row.get("reasoning"):
        case {"supported_efforts": None}:  # A null, unlike a missing key, means that any effort is taken.
            listed: tuple[str, ...] | None = _EFFORTS[1:]
        case _:
            listed = next(filter(None, (strings(value_at(row, path)) for path in _EFFORT_PATHS)), None)
    takes_usual = _has(row, _TAKES_USUAL_EFFORTS)
    if levels := listed or (takes_usual and _USUAL_EFFORTS):
        off = ("none",) if value_at(row, "reasoning.mandatory") is False else ()
        unique = dict.fromkeys(filter(_text, (*off, *levels)))
        return tuple(sorted(unique, key=lambda effort: _RANKS.get(effort, len(_RANKS))))
    lists_none = any(value_at(row, path) == [] for path in _EFFORT_PATHS)
    return () if lists_none or takes_usual is False or _has(row, _REASONS) is False else None


def _has(row: Json, signs: _Signs) -> bool | None:
    """Return what the first of these fields that the row has says, or None if it has none of them."""
    for path in signs.flags:
        if isinstance(flag := value_at(row, path), bool):
            return flag
    for path, word in signs.words.items():
        if words := strings(value_at(row, path)):
            return word in words
    return None


def _first_text(row: Json, paths: tuple[str, ...]) -> str | None:
    return next(filter(None, (_text(value_at(row, path)) for path in paths)), None)


def _text(value: object) -> str | None:
    """Return the value if it is text that can be shown in a terminal, sent in a header and stored."""
    return value if isinstance(value, str) and value.isprintable() else None
