"""What local model servers tell about their models beyond the usual list.

A local model's context window is the one that it is loaded with. The size that it was trained for is often many times
that, and is never taken for it.
"""

from collections.abc import Callable, Generator
from typing import Any

from msgspec.structs import replace

from translate.core import jsontext
from translate.core.config import ChatCompletions, KeyedProvider
from translate.core.jsontext import Json
from translate.core.models import TEXT_ONLY, WITH_IMAGES, ModelInfo, Models, positive
from translate.profiles.hosts import LOCAL_DIALECTS, service_at
from translate.upstreams.credentials import Access
from translate.upstreams.discovery import Discovery, Get
from translate.upstreams.listing.rows import strings, value_at

_OLLAMA_EFFORTS = ("none", "low", "medium", "high")
_LM_STUDIO_EFFORTS = {"off": "none", "low": "low", "medium": "medium", "high": "high"}

_ReadRow = Callable[[Json], tuple[object, ModelInfo | None]]
"""Gives a row's model name and its facts, or None for the facts of a model that cannot chat."""


def completed(models: Models, provider: KeyedProvider, access: Access) -> Discovery:
    """Add what a local server's own API says to the models of its usual list."""
    configured = provider.dialect if isinstance(provider, ChatCompletions) else None
    dialects = {configured or info.dialect for info in models.values()}
    origin, is_hosted = provider.base_url.removesuffix("/v1"), bool(service_at(provider.base_url))
    # Ollama names itself as the owner only of its library's models, but gives every name a tag.
    may_be_ollama = dialects == {None} and not is_hosted and all(":" in name for name in models)
    if "ollama" in dialects or may_be_ollama:
        known = yield Get(f"{origin}/api/tags", access.bearer, optional=True)
        rows = yield from _with_capabilities(value_at(known, "models"), origin, access)
        models = _with_more(models, rows, lambda row: _ollama_row(row, is_hosted=is_hosted))
        loaded = yield Get(f"{origin}/api/ps", access.bearer, optional=True)
        models = _with_more(models, value_at(loaded, "models"), _loaded_ollama_row)
    if "lmstudio" in dialects:
        known = yield Get(f"{origin}/api/v1/models", access.bearer, optional=True)
        models = _with_more(models, value_at(known, "models"), _lm_studio_row)
    local = {name: info for name, info in models.items() if (configured or info.dialect) in LOCAL_DIALECTS}
    return models | {name: replace(info, served_window=info.context_window) for name, info in local.items()}


def with_llama_cpp_rows(models: Models, rows: object) -> Models:
    return _with_more(models, rows, _llama_cpp_row)


def _with_capabilities(rows: object, origin: str, access: Access) -> Generator[Get, Any, list[Json]]:
    """Ask for each model's capabilities, if this Ollama is too old to list them."""
    whole = []
    for row in rows if isinstance(rows, list) else ():
        match row:
            case {"name": str(name), "digest": str(digest)} if "capabilities" not in row:
                headers, body = access.bearer | {"content-type": "application/json"}, jsontext.encode({"model": name})
                shown = yield Get(f"{origin}/api/show", headers, optional=True, body=body, version=digest)
                whole.append(row | {"capabilities": value_at(shown, "capabilities")})
            case _:
                whole.append(row)
    return whole


def _ollama_row(row: Json, *, is_hosted: bool) -> tuple[object, ModelInfo | None]:
    """Read a row of Ollama's list. Its cloud serves a model at the trained size, also through a local Ollama."""
    name, can = _ollama_name(row), strings(row.get("capabilities"))
    in_cloud = is_hosted or row.get("remote_host") or str(name).endswith((":cloud", "-cloud"))
    window = positive(value_at(row, "details.context_length")) if in_cloud else None
    info = ModelInfo(context_window=window, dialect="ollama")
    if not can:
        return name, info
    if "embedding" in can and "completion" not in can:
        return name, None
    return name, replace(
        info,
        supports_tools="tools" in can,
        input_modalities=WITH_IMAGES if "vision" in can else TEXT_ONLY,
        reasoning_efforts=_OLLAMA_EFFORTS if "thinking" in can else (),
    )


def _loaded_ollama_row(row: Json) -> tuple[object, ModelInfo]:
    return _ollama_name(row), ModelInfo(context_window=positive(row.get("context_length")))


def _ollama_name(row: Json) -> object:
    return row.get("name") or row.get("model")


def _llama_cpp_row(row: Json) -> tuple[object, ModelInfo]:
    sees = "multimodal" in (strings(row.get("capabilities")) or ())
    return row.get("name"), ModelInfo(input_modalities=WITH_IMAGES if sees else None)


def _lm_studio_row(row: Json) -> tuple[object, ModelInfo | None]:
    if row.get("type") in ("embedding", "embeddings"):
        return row.get("key"), None
    uses_tools = value_at(row, "capabilities.trained_for_tool_use")
    options = strings(value_at(row, "capabilities.reasoning.allowed_options"))
    return row.get("key"), ModelInfo(
        context_window=positive(value_at(row, "loaded_instances.0.config.context_length")),
        input_modalities=WITH_IMAGES if value_at(row, "capabilities.vision") is True else None,
        supports_tools=uses_tools if isinstance(uses_tools, bool) else None,
        reasoning_efforts=None if options is None else _lm_studio_efforts(options),
    )


def _lm_studio_efforts(options: tuple[str, ...]) -> tuple[str, ...]:
    """Return the efforts for LM Studio's options. A model with only a switch gets none, and keeps its own default."""
    efforts = tuple(effort for option, effort in _LM_STUDIO_EFFORTS.items() if option in options)
    return () if efforts == ("none",) else efforts


def _with_more(models: Models, rows: object, read_row: _ReadRow) -> Models:
    read = [read_row(row) for row in rows if isinstance(row, dict)] if isinstance(rows, list) else []
    more = {str(name): facts for name, facts in read}
    return {name: info.overlaid(facts) for name, info in models.items() if (facts := more.get(name, info))}
