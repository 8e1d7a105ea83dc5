"""Discovery for the two Responses routes."""

import contextlib
from urllib.parse import urlencode

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from translate.core import jsontext
from translate.core.config import CodexSubscription, ResponsesApi
from translate.core.jsontext import Json
from translate.core.models import TEXT_ONLY, WITH_IMAGES, ModelInfo, Models, positive
from translate.profiles.hosts import service_of
from translate.upstreams.chat.listing import read_listing
from translate.upstreams.credentials import Access
from translate.upstreams.discovery import Discovery, Get
from translate.upstreams.listing import hosted

_CODEX_MODES = ("ultra", "persistent")


class _Level(Struct):
    effort: str


class _Tier(Struct):
    id: str


class _Row(Struct):
    slug: str
    display_name: str | None = None
    context_window: int | None = None
    input_modalities: list[str] | None = None
    supported_reasoning_levels: list[_Level] | None = None
    default_reasoning_level: str | None = None
    service_tiers: list[_Tier] | None = None


class _Catalog(Struct):
    models: list[Json]


def discover(provider: ResponsesApi, access: Access, bundled_catalog: bytes) -> Discovery:
    """List a Responses server's models, and fill the gaps from Codex's own catalog.

    OpenAI lists only names, and without a context window Codex never compacts.
    """
    answer = yield Get(f"{provider.base_url}/models", access.bearer, if_absent=hosted.shipped_page(provider))
    known = {}
    with contextlib.suppress(msgspec.ValidationError):
        catalog = _read_catalog(jsontext.parse_object(bundled_catalog))
        known = {name: _on_the_api(info) for name, info in catalog.items()}
    listed = read_listing(answer, service_of(provider)).items()
    models = {name: known[name].overlaid(info) if name in known else info for name, info in listed}
    return (yield from hosted.completed(models, provider, access, known))


def discover_plan(provider: CodexSubscription, access: Access, codex_version: str | None) -> Discovery:
    """List the ChatGPT plan's models. The plan returns the rows that this version of Codex can read."""
    query = f"?{urlencode({'client_version': codex_version})}" if codex_version else ""
    answer = yield Get(f"{provider.base_url}/models{query}", access.bearer)
    return _read_catalog(answer)


def _read_catalog(catalog: object) -> Models:
    models = {}
    for raw in msgspec.convert(catalog, _Catalog).models:
        # One row of a new shape, or one that cannot be stored, must not hide the others.
        with contextlib.suppress(msgspec.ValidationError, UnicodeError):
            row = msgspec.json.decode(msgspec.json.encode(raw), type=_Row)
            models[row.slug] = _describe(row, raw)
    return {name: info for name, info in models.items() if name.isprintable()}


def _on_the_api(info: ModelInfo) -> ModelInfo:
    """Keep the part of a Codex catalog row that is also true of the API.

    A project's tiers are its own, and the rest of a row asks for features that not every server has.
    """
    levels = info.reasoning_efforts and tuple(name for name in info.reasoning_efforts if name not in _CODEX_MODES)
    return replace(info, reasoning_efforts=levels, service_tiers=None, codex_row=None)


def _describe(row: _Row, raw: Json) -> ModelInfo:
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
