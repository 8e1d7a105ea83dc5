"""What hosted services tell about their models beyond `GET /models`, and what is listed for those that lack it.

Every further request goes to the provider's own origin, and discovery goes on without it if it fails.
"""

import re
from collections.abc import Generator
from typing import Any, Literal
from urllib.parse import urlencode, urljoin

from msgspec import Struct

from translate.core.config import KeyedProvider
from translate.core.jsontext import Json
from translate.core.models import ModelInfo, Models
from translate.profiles.hosts import service_of
from translate.profiles.known_models import shipped_model, shipped_models
from translate.upstreams.credentials import Access
from translate.upstreams.discovery import Discovery, Get
from translate.upstreams.listing.model_facts import by_id, can_chat, describe, read_rows
from translate.upstreams.listing.rows import strings, value_at

_MAX_PAGES = 20


class _SecondList(Struct, frozen=True):
    """Another list that a service keeps of its models."""

    address: str  # Relative to the base URL, as a link on a page is.
    rows_key: str = "data"
    id_key: str = "id"
    key_header: str | None = None  # It takes the key in this header, and not as a bearer token.
    # Whether it only describes models, also says which of them can chat, or names the ones that can be called.
    role: Literal["describes", "selects", "replaces"] = "describes"


_SECOND_LISTS: dict[str | None, _SecondList] = {
    "gemini": _SecondList("../models?pageSize=1000", "models", "name", "x-goog-api-key"),
    "deepinfra": _SecondList("models?filter=with_meta"),
    "xai": _SecondList("language-models", "models", role="selects"),
    "azure": _SecondList("/openai/deployments?api-version=2023-03-15-preview", key_header="api-key", role="replaces"),
    "bedrock": _SecondList("/v1/models", role="replaces"),
}
# A service that serves each maker's models in one format has a pattern for the ids of each route.
_IDS_BY_ROUTE: dict[tuple[str | None, str], str] = {
    ("bedrock", "anthropic-api"): r"(.+\.)?anthropic\..+",
    ("bedrock", "responses-api"): r"(.+\.)?openai\..+",
}
# Bedrock's runtime host takes current models under their global ids, and its other host under their plain ones.
_SHIPPED_IDS_BY_ADDRESS = {r"//bedrock-runtime\.": r"global\..+", r"//bedrock-mantle\.": r"(?!global\.).+"}


def shipped_page(provider: KeyedProvider) -> Json | None:
    """Return a listing of the shipped table's models, for a host that has none of its own."""
    patterns = (ids for address, ids in _SHIPPED_IDS_BY_ADDRESS.items() if re.search(address, provider.base_url))
    wanted = next(patterns, ".+")
    rows = [{"id": name} for name in shipped_models(service_of(provider)) if re.fullmatch(wanted, name)]
    return {"data": rows} if rows else None


def completed(models: Models, provider: KeyedProvider, access: Access, known: Models | None = None) -> Discovery:
    """Add what the service's second list says, and keep the models that it serves on the provider's route.

    `known` describes models by their maker's names, and counts for more than the shipped table.
    """
    service = service_of(provider)
    if (second := _SECOND_LISTS.get(service)) and (rows := (yield from _rows_of(second, provider, access))):
        models = _merged(models, rows, second, service, known or {})
    served = _IDS_BY_ROUTE.get((service, provider.route), ".+")
    return {name: info for name, info in models.items() if re.fullmatch(served, name)}


def with_aliases(models: Models, rows: list[object], service: str | None) -> Models:
    """Add the other names that a hosted service takes for its models, unless they have rows of their own."""
    listed = by_id(rows) if service else {}
    aliases = {
        alias: models[name]
        for name, row in listed.items()
        for alias in strings(row.get("aliases")) or ()
        if name in models and alias not in listed and alias.isprintable()
    }
    return models | aliases


def _rows_of(second: _SecondList, provider: KeyedProvider, access: Access) -> Generator[Get, Any, dict[str, Json]]:
    headers = {second.key_header: access.token} if second.key_header and access.token else access.bearer
    first_url = url = urljoin(f"{provider.base_url}/", second.address)
    rows: dict[str, Json] = {}
    for _ in range(_MAX_PAGES):
        page = yield Get(url, headers, optional=True)
        listed, token = value_at(page, second.rows_key), value_at(page, "nextPageToken")
        rows |= by_id(listed if isinstance(listed, list) else (), second.id_key)
        if not (token and isinstance(token, str) and token.isprintable()):
            break
        url = f"{first_url}&{urlencode({'pageToken': token})}"
    return rows


def _merged(models: Models, rows: dict[str, Json], second: _SecondList, service: str | None, known: Models) -> Models:
    if second.role == "replaces":
        return _callable(rows, service, known)
    return {
        name: info.overlaid(describe(rows[name], service)) if name in rows else info
        for name, info in models.items()
        if (can_chat(name, rows[name]) if name in rows else second.role == "describes")
    }


def _callable(rows: dict[str, Json], service: str | None, known: Models) -> Models:
    """Describe rows that may be deployments, whose owner names them and whose `model` says what they run."""
    models: Models = {}
    for name, row in rows.items():
        runs = row.get("model")
        if not isinstance(runs, str):
            models |= read_rows([row], service)
        elif can_chat(runs, row):
            models[name] = shipped_model(service, runs).overlaid(known.get(runs, ModelInfo()))
    return models
