"""Discovery for the two Responses routes."""

import contextlib
from urllib.parse import urlencode

import msgspec
from msgspec import Struct

from translate.chat.listing import read_listing
from translate.config import CodexSubscription, ResponsesApi
from translate.exchange import Access, Discovery, Get
from translate.jsontext import Json
from translate.models import TEXT_ONLY, WITH_IMAGES, ModelInfo, positive


class _Level(Struct):
    effort: str


class _Tier(Struct):
    id: str


class _PlanRow(Struct):
    slug: str
    display_name: str | None = None
    context_window: int | None = None
    input_modalities: list[str] | None = None
    supported_reasoning_levels: list[_Level] | None = None
    default_reasoning_level: str | None = None
    service_tiers: list[_Tier] | None = None


class _PlanPage(Struct):
    models: list[Json]


def discover(provider: ResponsesApi, access: Access) -> Discovery:
    answer = yield Get(f"{provider.base_url}/models", access.bearer)
    return read_listing(answer)


def discover_plan(provider: CodexSubscription, access: Access, codex_version: str | None) -> Discovery:
    """The plan lists the rows that this version of Codex can read."""
    query = f"?{urlencode({'client_version': codex_version})}" if codex_version else ""
    answer = yield Get(f"{provider.base_url}/models{query}", access.bearer)
    models = {}
    for raw in msgspec.convert(answer, _PlanPage).models:
        with contextlib.suppress(msgspec.ValidationError):  # One row of a new shape must not hide the others.
            row = msgspec.convert(raw, _PlanRow)
            models[row.slug] = _describe(row, raw)
    return models


def _describe(row: _PlanRow, raw: Json) -> ModelInfo:
    modalities, levels, tiers = row.input_modalities, row.supported_reasoning_levels, row.service_tiers
    return ModelInfo(
        display_name=row.display_name,
        context_window=positive(row.context_window),
        input_modalities=None if modalities is None else WITH_IMAGES if "image" in modalities else TEXT_ONLY,
        reasoning_efforts=None if levels is None else tuple(level.effort for level in levels),
        default_reasoning_effort=row.default_reasoning_level or None,
        service_tiers=None if tiers is None else tuple(tier.id for tier in tiers),
        codex_row=raw,
    )
