"""Discovery through the API's model list."""

from urllib.parse import urlencode

import msgspec
from msgspec import Struct

from translate.core.config import AnthropicApi
from translate.core.jsontext import Json
from translate.core.models import TEXT_ONLY, WITH_IMAGES, ModelInfo, Models, Thinking, positive
from translate.profiles.claude import ALL_EFFORTS
from translate.upstreams.anthropic.render import headers
from translate.upstreams.credentials import Access
from translate.upstreams.discovery import Discovery, Get

_MAX_PAGES = 50


class _Row(Struct):
    id: str
    display_name: str | None = None
    max_input_tokens: int | None = None
    max_tokens: int | None = None
    capabilities: Json | None = None
    meta: Json | None = None  # llama.cpp, which also speaks this API.


class _Page(Struct):
    data: list[_Row]
    has_more: bool = False
    last_id: str | None = None


def discover(provider: AnthropicApi, access: Access) -> Discovery:
    models: Models = {}
    query = {"limit": "1000"}
    for _ in range(_MAX_PAGES):
        answer = yield Get(f"{provider.base_url}/models?{urlencode(query)}", headers(access))
        page = msgspec.convert(answer, _Page)
        models |= {row.id: _describe(row) for row in page.data}
        if not (page.has_more and page.last_id):
            break
        query["after_id"] = page.last_id
    return models


def _describe(row: _Row) -> ModelInfo:
    info = ModelInfo(
        display_name=row.display_name,
        context_window=positive(row.max_input_tokens) or positive((row.meta or {}).get("n_ctx")),
        max_output_tokens=positive(row.max_tokens),
    )
    if not (can := row.capabilities):
        return info
    learned = ModelInfo(
        input_modalities=WITH_IMAGES if _supports(can, "image_input") else TEXT_ONLY,
        reasoning_efforts=tuple(level for level in ALL_EFFORTS if _supports(can, "effort", level)),
        thinking=_thinking(can),
        structured_output=_supports(can, "structured_outputs"),
    )
    return info.overlaid(learned)


def _thinking(capabilities: Json) -> Thinking:
    if _supports(capabilities, "thinking", "types", "adaptive"):
        return "adaptive"
    return "budget" if _supports(capabilities, "thinking", "types", "enabled") else "none"


def _supports(node: object, *path: str) -> bool:
    for key in (*path, "supported"):
        node = node.get(key) if isinstance(node, dict) else None
    return node is True
