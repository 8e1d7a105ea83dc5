"""A turn as a Messages request."""

from translate.core import jsontext
from translate.core.config import AnthropicApi
from translate.core.conversation import Options
from translate.core.jsontext import Json
from translate.core.toolbox import Toolbox
from translate.core.turn import Target, Turn
from translate.profiles.claude import generation_of
from translate.stages.place_breakpoints import HOUR_MARKER, MARKER, place_breakpoints
from translate.upstreams import history, prompted
from translate.upstreams.anthropic.budgets import effort_to_send, max_tokens_for, thinking_for
from translate.upstreams.anthropic.output_schema import constrained
from translate.upstreams.anthropic.prompt import add_user_blocks, render_prompt
from translate.upstreams.anthropic.reader import ApiReader
from translate.upstreams.credentials import Access
from translate.upstreams.exchange import Exchange
from translate.upstreams.seal import Seal
from translate.wire import anthropic as wire

API_VERSION = "2023-06-01"  # Compatible servers know no later one.

_CACHE_MARKERS = {"5m": MARKER, "1h": HOUR_MARKER}


def headers(access: Access) -> dict[str, str]:
    return {"anthropic-version": API_VERSION} | ({"x-api-key": access.token} if access.token else {})


def render(turn: Turn, provider: AnthropicApi, access: Access) -> Exchange:
    """Return the Messages request for a turn. Sampling options are never sent: current models refuse them."""
    options, target = turn.conversation.options, turn.target
    toolbox = Toolbox(turn.conversation.tools.values())
    seal = Seal(provider.route, provider.base_url, access.account)
    prompt, request_hash = render_prompt(turn.conversation, target, toolbox, seal)
    marked = place_breakpoints(prompt, _CACHE_MARKERS[provider.cache_ttl])

    max_tokens = max_tokens_for(options, target)
    thinking = thinking_for(target, options.effort, max_tokens)
    choice, choice_prompt = _tool_choice(options, target, toolbox, thinking)
    output_format, format_prompt = _output_format(options, target)
    if tail := prompted.joined(choice_prompt, format_prompt) or _go_on(prompt):
        for messages in (prompt.messages, marked.messages):
            add_user_blocks(messages, [wire.Text(tail)], target)

    body = {
        "model": target.model,
        "stream": True,
        "max_tokens": max_tokens,
        "thinking": thinking,
        "output_config": _present({"effort": effort_to_send(options), "format": output_format}),
        "stop_sequences": options.stop_sequences,
        "tool_choice": choice,
        "tools": marked.tools,
        "system": marked.system,
        "messages": marked.messages,
    }
    return Exchange(
        url=f"{provider.base_url}/messages",
        headers=headers(access),
        body=jsontext.encode(_present(body)),
        reader=ApiReader(seal, request_hash),
        toolbox=toolbox,
        prompted_json=format_prompt is not None,
    )


def _present(fields: Json) -> Json:
    return {key: value for key, value in fields.items() if value}


def _go_on(prompt: wire.Prompt) -> str | None:
    """Return a user message to add if the prompt does not end in one, as the API requires."""
    return None if prompt.messages and prompt.messages[-1].role == "user" else history.GO_ON


def _tool_choice(
    options: Options, target: Target, toolbox: Toolbox, thinking: Json | None
) -> tuple[Json | None, str | None]:
    """Return the API's own tool choice, and prompt text for any part that the API cannot express."""
    choice = options.tool_choice
    if not toolbox.functions:
        return None, None
    if choice.mode == "none":
        return {"type": "none"}, None
    serial = {} if options.parallel_calls else {"disable_parallel_tool_use": True}
    generation = generation_of(target.model)
    can_force = generation and generation.forces_tools and "budget_tokens" not in (thinking or {})
    if can_force and choice.forced_tool:
        return {"type": "tool", "name": toolbox.name_of(choice.forced_tool), **serial}, None
    if can_force and choice.mode == "required" and choice.only is None:
        return {"type": "any", **serial}, None
    return {"type": "auto", **serial} if serial else None, prompted.tool_choice(choice, toolbox)


def _output_format(options: Options, target: Target) -> tuple[Json | None, str | None]:
    wanted = options.output_format
    is_native = target.info.structured_output or (target.info.structured_output is None and generation_of(target.model))
    if wanted and wanted.schema and is_native and (schema := constrained(wanted.schema)):
        return {"type": "json_schema", "schema": schema}, None
    return None, prompted.output_format(wanted)
