"""Discovery through `GET /models`."""

import msgspec
from msgspec import Struct

from translate.core.config import ChatCompletions
from translate.core.jsontext import Json
from translate.core.models import Models
from translate.profiles.hosts import service_of
from translate.upstreams.chat import local_listing
from translate.upstreams.credentials import Access
from translate.upstreams.discovery import Discovery, Get
from translate.upstreams.listing import hosted
from translate.upstreams.listing.model_facts import read_rows


class _Page(Struct):
    data: list[object] | None
    models: list[Json] | None = None


def discover(provider: ChatCompletions, access: Access) -> Discovery:
    answer = yield Get(f"{provider.base_url}/models", access.bearer, if_absent=hosted.shipped_page(provider))
    models = yield from hosted.completed(read_listing(answer, service_of(provider)), provider, access)
    return (yield from local_listing.completed(models, provider, access))


def read_listing(answer: object, service: str | None) -> Models:
    """Read an OpenAI-shaped list, which Responses servers have too."""
    page = msgspec.convert({"data": answer} if isinstance(answer, list) else answer, _Page)
    rows = page.data or []
    models = hosted.with_aliases(read_rows(rows, service), rows, service)
    return local_listing.with_llama_cpp_rows(models, page.models)
