"""Discovery through `GET /models`, where each server gives the context window under a name of its own."""

import re

import msgspec
from msgspec import Struct

from translate.core.config import ChatCompletions, DialectName
from translate.core.jsontext import Json
from translate.core.models import TEXT_ONLY, WITH_IMAGES, ModelInfo, Models
from translate.upstreams.chat import local_listing
from translate.upstreams.credentials import Access
from translate.upstreams.discovery import Discovery, Get
from translate.upstreams.listing_rows import first_size, strings, value_at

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
    return (yield from local_listing.completed(models, provider, access))


def read_listing(answer: object) -> Models:
    """Read an OpenAI-shaped list, which Responses servers have too."""
    page = msgspec.convert({"data": answer} if isinstance(answer, list) else answer, _Page)
    rows = {row["id"].removeprefix("models/"): row for row in page.data or [] if isinstance(row.get("id"), str)}
    models = {name: _describe(row) for name, row in rows.items() if name and not _NOT_FOR_CHAT.search(name.lower())}
    return local_listing.with_llama_cpp_rows(models, page.models)


def _describe(row: Json) -> ModelInfo:
    modalities = next(filter(None, (strings(value_at(row, path)) for path in _MODALITY_PATHS)), None)
    dialect = _OWNERS.get(str(row.get("owned_by")))
    return ModelInfo(
        display_name=row["name"] if isinstance(row.get("name"), str) else None,
        context_window=first_size(row, _WINDOW_PATHS),
        max_output_tokens=first_size(row, _OUTPUT_PATHS),
        input_modalities=None if modalities is None else WITH_IMAGES if "image" in modalities else TEXT_ONLY,
        reasoning_efforts=_efforts(row),
        dialect=dialect,
    )


def _efforts(row: Json) -> tuple[str, ...] | None:
    if (parameters := strings(row.get("supported_parameters"))) is not None:
        return ("low", "medium", "high") if "reasoning" in parameters else ()
    return strings(value_at(row, "effort.supported_levels"))
