"""A turn as a Chat Completions request."""

from translate.core import jsontext
from translate.core.config import ChatCompletions
from translate.core.conversation import Call, Options
from translate.core.jsontext import Json
from translate.core.models import ModelInfo
from translate.core.toolbox import Function, Toolbox
from translate.core.turn import Turn
from translate.profiles.chat import Dialect, dialect_of
from translate.stages.place_breakpoints import MARKER, mark_chat_parts
from translate.upstreams import history, prompted
from translate.upstreams.chat.messages import MessageRenderer, add_tail
from translate.upstreams.chat.reader import ChatReader
from translate.upstreams.chat.replay import Binding
from translate.upstreams.chat.thinking import thinking_fields
from translate.upstreams.chat.typed_schema import typed
from translate.upstreams.credentials import Access
from translate.upstreams.exchange import Exchange
from translate.upstreams.seal import Seal


def render(turn: Turn, provider: ChatCompletions, access: Access) -> Exchange:
    conversation, options, target = turn.conversation, turn.conversation.options, turn.target
    dialect = dialect_of(provider, target)
    toolbox = Toolbox(conversation.tools.values())
    seal = Seal(provider.route, provider.base_url, access.account)
    tools = [_tool(function, dialect) for function in toolbox.functions]
    binding = Binding(target.model, tools)
    messages = MessageRenderer(toolbox, seal, dialect, binding).render(conversation, target.model)
    if dialect.cache_marker == "parts":
        messages = mark_chat_parts(messages)

    choice, choice_prompt = _tool_choice(options, toolbox, dialect)
    response_format, format_prompt = _response_format(options, dialect)
    ends_in_input = messages and messages[-1].role in ("user", "tool")
    if tail := prompted.joined(choice_prompt, format_prompt) or (None if ends_in_input else history.GO_ON):
        add_tail(messages, tail, dialect)

    body = {
        "model": target.model,
        "stream": True,
        "stream_options": {"include_usage": True} if dialect.takes_stream_options else None,
        dialect.output_limit_field: options.max_output_tokens or _default_max_tokens(target.info, dialect),
        "temperature": options.temperature,
        "top_p": options.top_p,
        "stop": options.stop_sequences[: dialect.max_stop_sequences] or None,
        **thinking_fields(options.effort, dialect.thinking, target.info),
        **dialect.fixed_fields,
        **(dialect.tool_fields if tools else {}),
        "cache_control": MARKER if dialect.cache_marker == "request" else None,
        "prompt_cache_key": (options.cache_key or turn.thread.id) if dialect.takes_cache_key else None,
        "response_format": response_format,
        "tool_choice": choice,
        "parallel_tool_calls": False if toolbox.functions and not options.parallel_calls else None,
        "tools": tools or None,
        "messages": messages,
    }
    session = {dialect.session_header: turn.thread.id} if dialect.session_header and turn.thread.id else {}
    return Exchange(
        url=f"{provider.base_url}/chat/completions",
        headers=access.bearer | session,
        body=jsontext.encode({key: value for key, value in body.items() if value is not None}),
        reader=ChatReader(
            seal,
            lambda: {item.call_id for item in conversation.items if isinstance(item, Call)},
            lambda: binding.after(messages),
        ),
        toolbox=toolbox,
        prompted_json=format_prompt is not None,
    )


def _tool(function: Function, dialect: Dialect) -> Json:
    parameters = typed(function.parameters) if dialect.needs_typed_properties else function.parameters
    declared = {"name": function.name, "description": function.description, "parameters": parameters}
    return {"type": "function", "function": declared}


def _default_max_tokens(model: ModelInfo, dialect: Dialect) -> int | None:
    """Return an output limit for a server that needs one. It counts against the window, so it takes at most a part."""
    if dialect.default_max_tokens is None:
        return None
    return min(filter(None, (dialect.default_max_tokens, model.max_output_tokens, (model.context_window or 0) // 4)))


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
