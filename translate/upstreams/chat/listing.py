"""Discovery through `GET /models`, where each server gives the context window under a name of its own."""

import re
from collections.abc import Callable

import msgspec
from msgspec import Struct

from translate.core.config import ChatCompletions, DialectName
from translate.core.jsontext import Json
from translate.core.models import TEXT_ONLY, WITH_IMAGES, ModelInfo, Models, positive
from translate.profiles.chat import dialect_name
from translate.upstreams.credentials import Access
from translate.upstreams.discovery import Discovery, Get

_WINDOW_PATHS = ("max_model_len", "meta.n_ctx", "context_window", "context_length")
_OUTPUT_PATHS = ("max_output_tokens", "top_provider.max_completion_tokens")
_MODALITY_PATHS = ("input_modalities", "architecture.input_modalities")
_OWNERS: dict[str, DialectName] = {
    "vllm": "vllm",
    "llamacpp": "llamacpp",
    "library": "ollama",
    "organization_owner": "lmstudio",
    "deepseek": "deepseek",
    "google": "gemini",
}
_NOT_FOR_CHAT = re.compile(r"embed|rerank|whisper|\btts\b|dall-e|moderation|transcribe|imagen-|\bveo-")


class _Page(Struct):
    data: list[Json] | None
    models: list[Json] | None = None


def discover(provider: ChatCompletions, access: Access) -> Discovery:
    answer = yield Get(f"{provider.base_url}/models", access.bearer)
    models = read_listing(answer)
    dialects = {dialect_name(provider) or info.dialect for info in models.values()}
    origin = provider.base_url.removesuffix("/v1")
    if "ollama" in dialects:
        loaded = yield Get(f"{origin}/api/ps", access.bearer, optional=True)
        models = _with_more(models, _at(loaded, "models"), _ollama_row)
    if "lmstudio" in dialects:
        known = yield Get(f"{origin}/api/v1/models", access.bearer, optional=True)
        models = _with_more(models, _at(known, "models"), _lm_studio_row)
    return models


def read_listing(answer: object) -> Models:
    """Read an OpenAI-shaped list, which Responses servers have too."""
    page = msgspec.convert({"data": answer} if isinstance(answer, list) else answer, _Page)
    rows = {row["id"].removeprefix("models/"): row for row in page.data or [] if isinstance(row.get("id"), str)}
    models = {name: _describe(row) for name, row in rows.items() if name and not _NOT_FOR_CHAT.search(name.lower())}
    return _with_more(models, page.models, _llama_cpp_row)


def _describe(row: Json) -> ModelInfo:
    modalities = next(filter(None, (_strings(_at(row, path)) for path in _MODALITY_PATHS)), None)
    dialect = _OWNERS.get(str(row.get("owned_by")))
    return ModelInfo(
        display_name=row["name"] if isinstance(row.get("name"), str) else None,
        context_window=_first_size(row, _WINDOW_PATHS),
        max_output_tokens=_first_size(row, _OUTPUT_PATHS),
        input_modalities=None if modalities is None else WITH_IMAGES if "image" in modalities else TEXT_ONLY,
        reasoning_efforts=_efforts(row),
        dialect=dialect,
    )


def _efforts(row: Json) -> tuple[str, ...] | None:
    if (parameters := _strings(row.get("supported_parameters"))) is not None:
        return ("low", "medium", "high") if "reasoning" in parameters else ()
    return _strings(_at(row, "effort.supported_levels"))


def _ollama_row(row: Json) -> tuple[object, ModelInfo]:
    return row.get("name") or row.get("model"), ModelInfo(context_window=positive(row.get("context_length")))


def _llama_cpp_row(row: Json) -> tuple[object, ModelInfo]:
    sees = "multimodal" in (_strings(row.get("capabilities")) or ())
    return row.get("name"), ModelInfo(input_modalities=WITH_IMAGES if sees else None)


def _lm_studio_row(row: Json) -> tuple[object, ModelInfo]:
    """Read a row of LM Studio's list. The context window that a model is loaded with is the one that counts."""
    window = _first_size(row, ("loaded_instances.0.config.context_length", "max_context_length"))
    sees = _at(row, "capabilities.vision") is True
    return row.get("key"), ModelInfo(context_window=window, input_modalities=WITH_IMAGES if sees else None)


def _with_more(models: Models, rows: object, read_row: Callable[[Json], tuple[object, ModelInfo]]) -> Models:
    more = [read_row(row) for row in rows if isinstance(row, dict)] if isinstance(rows, list) else []
    return models | {str(name): models[str(name)].overlaid(info) for name, info in more if str(name) in models}


def _first_size(row: Json, paths: tuple[str, ...]) -> int | None:
    return next(filter(None, (positive(_at(row, path)) for path in paths)), None)


def _strings(value: object) -> tuple[str, ...] | None:
    return tuple(item for item in value if item and isinstance(item, str)) if isinstance(value, list) else None


def _at(node: object, path: str) -> object:
    for key in path.split("."):
        if isinstance(node, list) and key == "0":
            node = node[0] if node else None
        else:
            node = node.get(key) if isinstance(node, dict) else None
    return node
