"""A turn as a Chat Completions request."""

from translate.core import jsontext
from translate.core.config import ChatCompletions
from translate.core.conversation import Call, Options
from translate.core.jsontext import Json
from translate.core.toolbox import Function, Toolbox
from translate.core.turn import Target, Turn
from translate.profiles.chat import Dialect, dialect_of
from translate.stages.place_breakpoints import openrouter_marker
from translate.upstreams import history, prompted
from translate.upstreams.chat.messages import render_messages
from translate.upstreams.chat.reader import ChatReader
from translate.upstreams.credentials import Access
from translate.upstreams.exchange import Exchange
from translate.upstreams.seal import Seal
from translate.wire import chat as wire


def render(turn: Turn, provider: ChatCompletions, access: Access) -> Exchange:
    conversation, options, target = turn.conversation, turn.conversation.options, turn.target
    dialect = dialect_of(provider, target)
    toolbox = Toolbox(conversation.tools.values())
    seal = Seal(provider.route, provider.base_url, access.account)
    messages = render_messages(conversation, toolbox, seal, dialect)

    choice, choice_prompt = _tool_choice(options, toolbox, dialect)
    response_format, format_prompt = _response_format(options, dialect)
    ends_in_input = messages and messages[-1].role in ("user", "tool")
    if tail := prompted.joined(choice_prompt, format_prompt) or (None if ends_in_input else history.GO_ON):
        messages.append(wire.Message("user", tail))

    body = {
        "model": target.model,
        "stream": True,
        "stream_options": {"include_usage": True},
        "max_tokens": options.max_output_tokens,
        "temperature": options.temperature,
        "top_p": options.top_p,
        **_vendor_fields(options.effort, target, dialect),
        "response_format": response_format,
        "tool_choice": choice,
        "parallel_tool_calls": False if toolbox.functions and not options.parallel_calls else None,
        "tools": [_tool(function) for function in toolbox.functions] or None,
        "messages": messages,
    }
    # OpenRouter keeps a session on one provider, and so on one cache.
    session = {"x-session-id": turn.thread.id} if dialect.is_openrouter and turn.thread.id else {}
    return Exchange(
        url=f"{provider.base_url}/chat/completions",
        headers=access.bearer | session,
        body=jsontext.encode({key: value for key, value in body.items() if value is not None}),
        reader=ChatReader(
            seal, lambda: {item.call_id for item in conversation.items if isinstance(item, Call)}, lambda: None
        ),
        toolbox=toolbox,
        prompted_json=format_prompt is not None,
    )


def _tool(function: Function) -> Json:
    declared = {"name": function.name, "description": function.description, "parameters": function.parameters}
    return {"type": "function", "function": declared}


def _vendor_fields(effort: str | None, target: Target, dialect: Dialect) -> Json:
    if not dialect.is_openrouter:
        return {"reasoning_effort": effort}
    return {
        "reasoning": {"effort": effort} if effort else None,
        "cache_control": openrouter_marker(target.model),
    }


def _tool_choice(options: Options, toolbox: Toolbox, dialect: Dialect) -> tuple[str | Json | None, str | None]:
    """Return the API's own tool choice, and prompt text for any part that the server cannot express."""
    choice, words = options.tool_choice, prompted.tool_choice(options.tool_choice, toolbox)
    if not toolbox.functions or choice.mode == "auto" or not dialect.forces_calls:
        return None, words
    if choice.forced_tool and dialect.names_choice:
        return {"type": "function", "function": {"name": toolbox.name_of(choice.forced_tool)}}, None
    return choice.mode, words if choice.only else None


def _response_format(options: Options, dialect: Dialect) -> tuple[Json | None, str | None]:
    wanted = options.output_format
    if wanted and wanted.schema is not None and dialect.takes_schema:
        declared = {"name": wanted.name, "schema": wanted.schema, "strict": wanted.strict}
        return {"type": "json_schema", "json_schema": declared}, None
    return None, prompted.output_format(wanted)
