"""Discovery through the API's model list."""

from urllib.parse import urlencode

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from translate.core.config import AnthropicApi
from translate.core.jsontext import Json
from translate.core.models import TEXT_ONLY, WITH_IMAGES, ModelInfo, Thinking
from translate.profiles.claude import ALL_EFFORTS
from translate.profiles.hosts import service_of
from translate.upstreams.anthropic.render import headers
from translate.upstreams.credentials import Access
from translate.upstreams.discovery import Discovery, Get
from translate.upstreams.listing import hosted
from translate.upstreams.listing.model_facts import by_id, read_rows

_MAX_PAGES = 50


class _Page(Struct):
    data: list[object] | None
    has_more: bool = False
    last_id: str | None = None


def discover(provider: AnthropicApi, access: Access) -> Discovery:
    rows: list[object] = []
    service, shipped = service_of(provider), hosted.shipped_page(provider)
    query = {"limit": "1000"}
    for _ in range(_MAX_PAGES):
        answer = yield Get(f"{provider.base_url}/models?{urlencode(query)}", headers(access), if_absent=shipped)
        page = msgspec.convert(answer, _Page)
        rows += page.data or []
        if not (page.has_more and page.last_id and page.last_id.isprintable()):
            break
        query["after_id"] = page.last_id
    listed = by_id(rows)
    models = {name: _for_this_api(info, listed[name]) for name, info in read_rows(rows, service).items()}
    return (yield from hosted.completed(models, provider, access))


def _for_this_api(info: ModelInfo, row: Json) -> ModelInfo:
    """Add a row's capabilities, and forget an output limit that is near the window.

    A request asks for the whole limit, which would then leave little room for the prompt.
    """
    shared_window = None if "max_input_tokens" in row else info.context_window
    if shared_window and (info.max_output_tokens or 0) > shared_window // 2:
        info = replace(info, max_output_tokens=None)
    return info.overlaid(_capabilities(row))


def _capabilities(row: Json) -> ModelInfo:
    """Read Anthropic's own account of a model. Other hosts of this API give none, or use the key in another way."""
    can = row.get("capabilities")
    if not (isinstance(can, dict) and any(isinstance(ability, dict) for ability in can.values())):
        return ModelInfo()
    return ModelInfo(
        input_modalities=WITH_IMAGES if _supports(can, "image_input") else TEXT_ONLY,
        reasoning_efforts=tuple(level for level in ALL_EFFORTS if _supports(can, "effort", level)),
        thinking=_thinking(can),
        structured_output=_supports(can, "structured_outputs"),
    )


def _thinking(capabilities: Json) -> Thinking:
    if _supports(capabilities, "thinking", "types", "adaptive"):
        return "adaptive"
    return "budget" if _supports(capabilities, "thinking", "types", "enabled") else "none"


def _supports(node: object, *path: str) -> bool:
    for key in (*path, "supported"):
        node = node.get(key) if isinstance(node, dict) else None
    return node is True
