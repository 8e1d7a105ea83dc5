"""What local model servers tell about their models beyond the usual list."""

from collections.abc import Callable

from translate.core.config import ChatCompletions
from translate.core.jsontext import Json
from translate.core.models import WITH_IMAGES, ModelInfo, Models, positive
from translate.profiles.chat import dialect_name
from translate.upstreams.credentials import Access
from translate.upstreams.discovery import Discovery, Get
from translate.upstreams.listing_rows import first_size, strings, value_at


def completed(models: Models, provider: ChatCompletions, access: Access) -> Discovery:
    dialects = {dialect_name(provider) or info.dialect for info in models.values()}
    origin = provider.base_url.removesuffix("/v1")
    if "ollama" in dialects:
        loaded = yield Get(f"{origin}/api/ps", access.bearer, optional=True)
        models = _with_more(models, value_at(loaded, "models"), _ollama_row)
    if "lmstudio" in dialects:
        known = yield Get(f"{origin}/api/v1/models", access.bearer, optional=True)
        models = _with_more(models, value_at(known, "models"), _lm_studio_row)
    return models


def with_llama_cpp_rows(models: Models, rows: object) -> Models:
    return _with_more(models, rows, _llama_cpp_row)


def _ollama_row(row: Json) -> tuple[object, ModelInfo]:
    return row.get("name") or row.get("model"), ModelInfo(context_window=positive(row.get("context_length")))


def _llama_cpp_row(row: Json) -> tuple[object, ModelInfo]:
    sees = "multimodal" in (strings(row.get("capabilities")) or ())
    return row.get("name"), ModelInfo(input_modalities=WITH_IMAGES if sees else None)


def _lm_studio_row(row: Json) -> tuple[object, ModelInfo]:
    """Read a row of LM Studio's list. The context window that a model is loaded with is the one that counts."""
    window = first_size(row, ("loaded_instances.0.config.context_length", "max_context_length"))
    sees = value_at(row, "capabilities.vision") is True
    return row.get("key"), ModelInfo(context_window=window, input_modalities=WITH_IMAGES if sees else None)


def _with_more(models: Models, rows: object, read_row: Callable[[Json], tuple[object, ModelInfo]]) -> Models:
    more = [read_row(row) for row in rows if isinstance(row, dict)] if isinstance(rows, list) else []
    return models | {str(name): models[str(name)].overlaid(info) for name, info in more if str(name) in models}
