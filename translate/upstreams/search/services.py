"""A query as a request to a search service, and the service's answer as pages."""

from datetime import UTC, datetime
from urllib.parse import quote, urlencode

from msgspec import Struct

from translate.core import jsontext
from translate.core.config import SearchService
from translate.core.failures import Code, Failure
from translate.core.jsontext import Json
from translate.core.search import Findings, Query, page_of
from translate.profiles.prices import DAY_SECONDS
from translate.profiles.search_services import SERVICES, ServiceSpec
from translate.upstreams.credentials import Access
from translate.wire.http import HttpResponse

_CHECK_KEY = Code.LOGIN_REQUIRED, "Check the key under [search] in gateway.toml."
_CHECK_SETTINGS = Code.UPSTREAM_REJECTED, "Check the baseUrl and the key under [search] in gateway.toml."
_FAILING = Code.UPSTREAM_UNAVAILABLE, "It is overloaded or failing; retry shortly."
_BY_STATUS = {
    401: _CHECK_KEY,
    402: (Code.INSUFFICIENT_QUOTA, "Check the account's credit."),
    403: _CHECK_KEY,
    429: (Code.RATE_LIMIT_EXCEEDED, "Its limit is reached; search less often, or check the account's allowance."),
}


class ServiceRequest(Struct, frozen=True):
    """The one HTTP request of a search."""

    method: str
    url: str
    headers: dict[str, str]
    body: bytes | None = None

    def __repr__(self) -> str:
        return "ServiceRequest(...)"


def render(service: SearchService, query: Query, access: Access, now: float) -> ServiceRequest:
    spec = SERVICES[service.type]
    url, fields = service.base_url + spec.path, _fields(spec, query, now)
    key = {spec.key_header: spec.key_prefix + access.token} if access.token else {}
    headers = {"accept": "application/json", **key}
    if spec.method == "GET":
        return ServiceRequest("GET", f"{url}?{urlencode(fields, quote_via=quote)}", headers)
    return ServiceRequest("POST", url, headers | {"content-type": "application/json"}, jsontext.encode(fields))


def read(service: SearchService, response: HttpResponse) -> Findings:
    """Return the pages in a service's answer. Its own words about an error are never shown."""
    spec, status = SERVICES[service.type], response.status
    if status != 200:
        code, advice = _BY_STATUS.get(status, _FAILING if status >= 500 else _CHECK_SETTINGS)
        raise Failure(code, f"{spec.title} answered with HTTP {status}. {spec.advice.get(status, advice)}")
    results: object = jsontext.parse_object(response.body)
    if results is None:
        code, advice = _CHECK_SETTINGS
        raise Failure(code, f"{spec.title} did not answer in JSON. {advice}")
    for key in spec.results_path:  # A service may leave the list out when it has found nothing.
        results = results.get(key) if isinstance(results, dict) else None
    rows = [row for row in results if isinstance(row, dict)] if isinstance(results, list) else []
    pages = tuple(page_of(row.get("url"), row.get("title"), row.get(spec.text_field)) for row in rows)
    return Findings(pages, billed_searches=int(spec.is_billed))


def unreachable(service: SearchService) -> Failure:
    advice = "Check the baseUrl under [search] in gateway.toml, and the network, proxy and certificate."
    return Failure(Code.UPSTREAM_UNAVAILABLE, f"{SERVICES[service.type].title} could not be reached. {advice}")


def no_key(service: SearchService) -> Failure:
    advice = "Check the variable, file or command that [search] in gateway.toml names."
    return Failure(Code.LOGIN_REQUIRED, f"The key for {SERVICES[service.type].title} could not be read. {advice}")


def _fields(spec: ServiceSpec, query: Query, now: float) -> Json:
    sites = "" if spec.domains_field else " OR ".join(f"site:{domain}" for domain in query.domains)
    fields = {
        spec.query_field: f"{query.text} {sites}".strip(),
        spec.count_field: query.count,
        spec.domains_field: query.domains,
        spec.age_field: query.days and _age(spec, query.days, now),
    }
    return {name: value for name, value in fields.items() if name and value} | spec.fixed_fields


def _age(spec: ServiceSpec, days: int, now: float) -> str | None:
    """Return the service's shortest span that covers the days, if one does."""
    if spec.age_names is None:
        return f"{datetime.fromtimestamp(max(0, now - days * DAY_SECONDS), UTC):%Y-%m-%dT%H:%M:%SZ}"
    return next((name for covered, name in spec.age_names.items() if days <= covered), None)
