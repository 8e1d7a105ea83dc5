"""A turn as a request to a Responses upstream. Fields that we do not know pass through untouched."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import msgspec
from msgspec import Raw

from translate.core import jsontext, limits
from translate.core.config import CodexSubscription, ResponsesApi
from translate.core.conversation import Role
from translate.core.failures import describe_unreadable
from translate.core.jsontext import Json
from translate.core.toolbox import Toolbox
from translate.core.turn import Thread, Turn
from translate.profiles.routes import spec_of
from translate.stages.classify import errors as upstream_errors
from translate.upstreams import history
from translate.upstreams.credentials import Access
from translate.upstreams.exchange import Exchange
from translate.upstreams.openai import plain, plan_errors
from translate.upstreams.openai.composed import as_responses_turn
from translate.upstreams.openai.items import InputRenderer, RawItem, user_message
from translate.upstreams.openai.reader import ResponsesReader
from translate.upstreams.openai.tools import Naming
from translate.upstreams.seal import Seal
from translate.wire.responses_tools import WEB_SEARCH_TYPES, flatten

TURN_STATE = "x-codex-turn-state"

_NEVER_SENT = {"client_metadata", "previous_response_id", "conversation", "prompt", "background"}
_REFUSED_BY_PLAN = _NEVER_SENT | {
    *("max_output_tokens", "max_tool_calls", "metadata", "moderation", "multi_agent", "prompt_cache_retention"),
    *("safety_identifier", "temperature", "top_logprobs", "top_p", "truncation", "user"),
}
_PLAN_ROLES: dict[Role, Role] = {"system": "developer"}
_MAX_CACHE_KEY = 64

_fields = msgspec.json.Decoder(dict[str, Raw])
_items = msgspec.json.Decoder(list[RawItem] | str | None)
_text = msgspec.json.Decoder(str)


def render(turn: Turn, provider: ResponsesApi | CodexSubscription, access: Access) -> Exchange:
    """Return the Responses request for a turn.

    Validation skips the fields that it does not know, so they are first read here, and may prove unreadable.
    """
    try:
        return _render(turn, provider, access)
    except jsontext.UNREADABLE as error:
        raise describe_unreadable(error) from None


def _render(turn: Turn, provider: ResponsesApi | CodexSubscription, access: Access) -> Exchange:
    turn, given = (turn, jsontext.decode(_fields, turn.body)) if turn.body else as_responses_turn(turn)
    conversation, is_plan = turn.conversation, isinstance(provider, CodexSubscription)
    toolbox = Toolbox(conversation.tools.values()) if plain.is_plain(turn.target) else None
    naming = Naming(conversation.callable_tools, toolbox, wraps=is_plan, search=conversation.search)
    seal = Seal(provider.route, provider.base_url, access.account)
    raw_items = _items.decode(given.get("input", b"null"))
    roles = plain.ROLES if toolbox else _PLAN_ROLES if is_plan else {}
    renderer = InputRenderer(raw_items if isinstance(raw_items, list) else [], naming, seal, roles)
    changed = {
        "model": turn.target.model,
        "stream": True,
        "store": False,
        **_options(turn, given),
        **_tools(turn, given, naming),
        **(plain.prompt(turn, toolbox, renderer) if toolbox else _prompt(turn, renderer)),
    }
    left_out = _REFUSED_BY_PLAN if is_plan else _NEVER_SENT
    body = {key: value for key, value in (given | changed).items() if key not in left_out and value is not None}
    jsontext.check_encoding(body.values())
    classify = partial(plan_errors.classify, turn.target.provider_id) if is_plan else upstream_errors.classify
    output_limit = None if is_plan else conversation.options.max_output_tokens
    return Exchange(
        url=f"{provider.base_url}/responses",
        headers=access.bearer | (_plan_headers(turn.thread, seal) if is_plan else {}),
        body=jsontext.encode(body),
        reader=ResponsesReader(seal, classify, naming, output_limit=output_limit),
        toolbox=toolbox,
        classify=classify,
        relay=lambda headers: _relayed(headers, seal) if is_plan else {},
    )


def _prompt(turn: Turn, renderer: InputRenderer) -> Json:
    """Return the `input` field, with a stand-in message if it would be empty, which the API refuses."""
    return {"input": renderer.render(turn.conversation.items, turn.target.model) or [user_message(history.GO_ON)]}


def _options(turn: Turn, given: Mapping[str, Raw]) -> Json:
    options = turn.conversation.options
    reasoning = (_decoded(given, "reasoning") or {}) | {
        "effort": options.effort,
        "summary": None if options.summary == "none" else options.summary,
    }
    cache_key, text = _decoded(given, "prompt_cache_key"), _decoded(given, "text")
    if options.output_format and options.output_format.schema is not None:
        text["format"]["name"] = options.output_format.name  # The API has no default for it.
    return {
        "text": text,
        "service_tier": options.tier,
        "reasoning": {key: value for key, value in reasoning.items() if value is not None} or None,
        "prompt_cache_key": jsontext.digest(cache_key, 32) if len(cache_key or "") > _MAX_CACHE_KEY else cache_key,
    }


def _tools(turn: Turn, given: Mapping[str, Raw], naming: Naming) -> Json:
    """Return the `tools` and `tool_choice` fields.

    The plan takes later tools where they were added, which keeps its cache.
    """
    conversation, declared = turn.conversation, _decoded(given, "tools") or []
    search = [conversation.search.tool] if conversation.search else []
    tools = naming.declare([*flatten(declared, strict=False), *search] if naming.wraps else conversation.tools.values())
    if spec_of(turn.target.provider).web_search:
        tools += [tool for tool in declared if tool["type"] in WEB_SEARCH_TYPES]
    choice = naming.choice(conversation.options.tool_choice)
    return {"tools": tools or None, "tool_choice": choice if tools or conversation.tools else None}


def _decoded(given: Mapping[str, Raw], key: str) -> Any:
    return msgspec.json.decode(given[key]) if key in given else None


def _plan_headers(thread: Thread, seal: Seal) -> dict[str, str]:
    """Return the headers that tell the plan which thread this is.

    Without the two ids nothing is cached. The turn state goes back only to the account that it came from.
    """
    state = seal.unwrap(thread.turn_state, _text)
    headers = {
        "session-id": thread.session_id or thread.id,
        "thread-id": thread.id,
        TURN_STATE: state if state and state.isascii() and state.isprintable() else None,
    }
    return {name: value for name, value in headers.items() if value}


def _relayed(headers: Mapping[str, str], seal: Seal) -> dict[str, str]:
    state = {TURN_STATE: seal.wrap(headers[TURN_STATE])} if TURN_STATE in headers else {}
    return state | limits.as_headers(limits.from_headers(headers))
