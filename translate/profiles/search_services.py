"""The search services that `[search]` can name, as data."""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from translate.core.jsontext import Json


class ServiceSpec(Struct, frozen=True, kw_only=True):
    """How to ask one service, and where its answer has the results."""

    title: str
    base_url: str = ""  # Empty for a service that users host themselves.
    method: Literal["GET", "POST"]  # The fields go in the URL of a GET, and in the JSON body of a POST.
    path: str = "/search"
    key_header: str = "authorization"
    key_prefix: str = "Bearer "
    is_billed: bool = True  # It needs a key, and counts each search.
    query_field: str
    count_field: str | None = None
    domains_field: str | None = None  # Without one, the domains join the query as `site:`.
    age_field: str
    age_names: Mapping[int, str] | None = None  # By the days that each covers. Without names, the field takes a date.
    fixed_fields: Json = {}
    results_path: tuple[str, ...] = ("results",)
    text_field: str = "content"
    advice: Mapping[int, str] = {}  # For the statuses that mean something of their own here.


SERVICES = {
    "searxng": ServiceSpec(
        title="SearXNG",
        method="GET",
        is_billed=False,
        query_field="q",
        age_field="time_range",
        age_names={1: "day", 31: "month", 366: "year"},
        fixed_fields={"format": "json"},
        advice={403: "Add json to search.formats in its settings.yml."},
    ),
    "brave": ServiceSpec(
        title="Brave Search",
        base_url="https://api.search.brave.com/res/v1",
        method="GET",
        path="/web/search",
        key_header="x-subscription-token",
        key_prefix="",
        query_field="q",
        count_field="count",
        age_field="freshness",
        age_names={1: "pd", 7: "pw", 31: "pm", 366: "py"},
        fixed_fields={"text_decorations": "false"},
        results_path=("web", "results"),
        text_field="description",
    ),
    "tavily": ServiceSpec(
        title="Tavily",
        base_url="https://api.tavily.com",
        method="POST",
        query_field="query",
        count_field="max_results",
        domains_field="include_domains",
        age_field="time_range",
        age_names={1: "day", 7: "week", 31: "month", 366: "year"},
    ),
    "exa": ServiceSpec(
        title="Exa",
        base_url="https://api.exa.ai",
        method="POST",
        key_header="x-api-key",
        key_prefix="",
        query_field="query",
        count_field="numResults",
        domains_field="includeDomains",
        age_field="startPublishedDate",
        fixed_fields={"contents": {"text": {"maxCharacters": 1500}}},
        text_field="text",
    ),
}
