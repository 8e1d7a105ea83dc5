"""Servers that speak Responses by turning it into Chat messages, and so share the limits of chat templates.

They have only plain functions. llama.cpp drops any other tool without a word, which leaves Codex unable to patch.
"""

from collections.abc import Iterator
from itertools import groupby

from translate.core.config import ResponsesApi
from translate.core.conversation import OutputFormat, Role, split_system_prompt
from translate.core.jsontext import Json
from translate.core.toolbox import Toolbox
from translate.core.turn import Target, Turn
from translate.profiles.hosts import service_of
from translate.upstreams import history, prompted
from translate.upstreams.openai.items import InputRenderer, assistant_message, user_message

ROLES: dict[Role, Role] = {"system": "user", "developer": "user"}
"""The roles that are sent as user text, because strict templates take only one system message, at the start."""

# These serve OpenAI's own models. Every other service that we know builds its Responses API on a chat template.
_SERVICES_WITH_CUSTOM_TOOLS = ("openai", "azure", "bedrock", "openrouter", "vercel")


def is_plain(target: Target) -> bool:
    """Return whether a server takes only plain functions.

    The configuration says so, or the address does, or discovery has recognised a server that is not OpenAI's.
    """
    provider = target.provider
    if not isinstance(provider, ResponsesApi):
        return False
    service = service_of(provider)
    lacks_custom_tools = service not in _SERVICES_WITH_CUSTOM_TOOLS if service else target.info.dialect is not None
    return provider.plain_functions or lacks_custom_tools


def prompt(turn: Turn, toolbox: Toolbox, renderer: InputRenderer) -> Json:
    options = turn.conversation.options
    system, items = split_system_prompt(turn.conversation)
    rendered = renderer.render(items, turn.target.model)
    # A last message of the assistant's would be taken for the start of the answer, and sent back with it.
    ends_in_input = rendered and rendered[-1].get("role") != "assistant"
    choice_prompt = prompted.tool_choice(options.tool_choice, toolbox) if options.tool_choice.only else None
    if tail := choice_prompt or (None if ends_in_input else history.GO_ON):
        rendered.append(user_message(tail))
    fields = {"instructions": prompted.joined(*system) or None, "input": _taking_turns(rendered)}
    if options.output_format and turn.target.info.dialect == "llamacpp":
        return fields | {"response_format": _chat_format(options.output_format)}
    return fields


def _taking_turns(items: list[Json]) -> list[Json]:
    """Join neighbouring messages of one role, and let the assistant speak between a result and the user."""
    turns: list[Json] = []
    for item in _calls_last(items):
        last, role = turns[-1] if turns else {}, item.get("role")
        if role in ("user", "assistant") and role == last.get("role"):
            last["content"] += item["content"]
            continue
        if role == "user" and last.get("type") == "function_call_output":
            turns.append(assistant_message((history.AFTER_RESULTS,)))
        turns.append(item)
    return turns


def _calls_last(items: list[Json]) -> Iterator[Json]:
    """Move the calls of each turn behind its text. Text after a call would part the call from its result."""
    for _, run in groupby(items, _is_from_model):
        yield from sorted(run, key=lambda item: item["type"] == "function_call")


def _is_from_model(item: Json) -> bool:
    return item["type"] in ("function_call", "reasoning") or item.get("role") == "assistant"


def _chat_format(wanted: OutputFormat) -> Json:
    """Return an output format as the Chat API's field, which llama.cpp reads in place of `text.format`."""
    if wanted.schema is None:
        return {"type": "json_object"}
    return {"type": "json_schema", "json_schema": {"name": wanted.name, "schema": wanted.schema}}
