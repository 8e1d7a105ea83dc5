"""Adds a provider's `headers`, `query`, `extraBody` and `authStyle` to what an API route has rendered."""

from collections.abc import Mapping
from urllib.parse import parse_qs, quote, urlencode, urlsplit

import msgspec
from msgspec.structs import replace

from translate.core import jsontext
from translate.core.config import AnthropicApi, KeyedProvider
from translate.core.jsontext import Json
from translate.core.models import Models
from translate.upstreams.credentials import Access
from translate.upstreams.discovery import HttpDiscovery
from translate.upstreams.exchange import Exchange

_raw_fields = msgspec.json.Decoder(dict[str, msgspec.Raw])


def added_to_exchange(exchange: Exchange, provider: KeyedProvider, model: str, access: Access) -> Exchange:
    body, metadata = exchange.body, provider.model_metadata.get(model)
    for extra in filter(None, (provider.extra_body, metadata.extra_body if metadata else None)):
        body = _merged(body, extra)
    headers = _headers(exchange.headers, provider, access)
    return replace(exchange, headers=headers, query=_encoded(provider.query), body=body)


def added_to_discovery(discovery: HttpDiscovery, provider: KeyedProvider, access: Access) -> HttpDiscovery:
    try:
        get = next(discovery)
        while True:
            url, headers = _with_query(get.url, provider.query), _headers(get.headers, provider, access)
            get = discovery.send((yield replace(get, url=url, headers=headers)))
    except StopIteration as stop:
        models: Models = stop.value
        return models


def _headers(rendered: dict[str, str], provider: KeyedProvider, access: Access) -> dict[str, str]:
    """Return the headers to send. Names are in lower case on both sides, so the user's replace ours."""
    if isinstance(provider, AnthropicApi) and provider.auth_style == "bearer":
        rendered = {name: value for name, value in rendered.items() if name != "x-api-key"} | access.bearer
    return rendered | provider.headers


def _with_query(url: str, query: Mapping[str, str]) -> str:
    """Add the parameters that the URL lacks. Its own stay, as they select a page or the version of a listing."""
    own = parse_qs(urlsplit(url).query)
    added = _encoded({name: value for name, value in query.items() if name not in own})
    return f"{url}{'&' if own else '?'}{added}" if added else url


def _encoded(query: Mapping[str, str]) -> str:
    return urlencode(query, quote_via=quote)


def _merged(document: bytes, extra: Json) -> bytes:
    """Merge fields into a JSON object, table by table. The rest keeps its bytes, so the history is never rebuilt."""
    fields = jsontext.decode(_raw_fields, document)
    for name, value in extra.items():
        rendered = bytes(fields.get(name, b""))
        are_tables = isinstance(value, dict) and rendered.startswith(b"{")
        fields[name] = msgspec.Raw(_merged(rendered, value) if are_tables else jsontext.encode(value))
    return jsontext.encode(fields)
