"""What each kind of Responses server takes."""

from dataclasses import dataclass

API, PLAN, PLAIN = "api", "plan", "plain"
DEFAULT_ACCOUNT = "dummy-openai-key"


def _names(text):
    return frozenset(text.split())


_PLAN_FIELDS = _names("""
    model input instructions tools tool_choice parallel_tool_calls reasoning text include stream store
    service_tier prompt_cache_key client_metadata stream_options
""")
_API_ONLY_FIELDS = _names("""
    background conversation max_output_tokens max_tool_calls metadata moderation multi_agent prompt
    prompt_cache_retention safety_identifier temperature top_logprobs top_p truncation user
""")
_PLAIN_ITEMS = _names("message reasoning function_call function_call_output")
_OPENAI_ITEMS = _PLAIN_ITEMS | _names("custom_tool_call custom_tool_call_output web_search_call additional_tools")


@dataclass(frozen=True)
class Flavour:
    fields: frozenset | None  # None ignores unknown fields, as local servers do.
    roles: frozenset
    items: frozenset
    top_level_tools: frozenset


FLAVOURS = {
    API: Flavour(
        fields=_PLAN_FIELDS | _API_ONLY_FIELDS,
        roles=_names("system developer user assistant"),
        items=_OPENAI_ITEMS | _names("tool_search_call tool_search_output"),
        top_level_tools=_names("function custom namespace web_search tool_search"),
    ),
    PLAN: Flavour(
        fields=_PLAN_FIELDS,
        roles=_names("developer user assistant"),
        items=_OPENAI_ITEMS,
        top_level_tools=_names("namespace web_search"),
    ),
    PLAIN: Flavour(
        fields=None,
        roles=_names("system developer user assistant"),
        items=_PLAIN_ITEMS,
        top_level_tools=_names("function"),
    ),
}
