"""From a decoded request to the conversation that all routes share."""

from translate.callers.dispatch import as_model_sees
from translate.callers.responses.items import ItemReader
from translate.callers.responses.prompt_copies import without_prompt_copies
from translate.callers.responses.small_windows import fitted_to_window
from translate.callers.responses.tools import read_tool_choice, read_tools
from translate.core import failures
from translate.core.conversation import Call, Conversation, Options, OutputFormat
from translate.core.quoting import quoted
from translate.core.turn import Target, header_safe
from translate.profiles.routes import spec_of
from translate.stages.validate.request import image_refusal
from translate.wire import responses as wire

_NEED_STORED_STATE = ("previous_response_id", "conversation", "prompt", "background")


def read_conversation(request: wire.Request, target: Target) -> Conversation:
    for field in _NEED_STORED_STATE:
        if getattr(request, field):
            raise failures.invalid(f"`{field}` is not supported: nothing is stored. Send the whole history in `input`.")
    wire_items = [wire.Item(role="user", content=request.input)] if isinstance(request.input, str) else request.input
    spec, options = spec_of(target.provider), _options(request)
    tools, search = read_tools(request.tools or [], wire_items or [], options.tool_choice, target)
    reader = ItemReader(
        text_only=image_refusal(target),
        keeps_searches=spec.web_search,
        keeps_declarations=spec.declares_tools_in_place,
        search=search,
    )
    items = without_prompt_copies(reader.read(wire_items or []), request.instructions or "")
    conversation = Conversation(items, fitted_to_window(tools, target), request.instructions or "", options, search)
    if search and search.dispatcher:
        items[:] = [as_model_sees(item, conversation) if type(item) is Call else item for item in items]
    return conversation


def _options(request: wire.Request) -> Options:
    reasoning, text = request.reasoning or wire.Reasoning(), request.text or wire.Text()
    return Options(
        tool_choice=read_tool_choice(request.tool_choice),
        parallel_calls=request.parallel_tool_calls is not False,
        effort=reasoning.effort,
        summary=reasoning.summary,
        tier=request.service_tier,
        output_format=_output_format(text.format),
        verbosity=text.verbosity,
        max_output_tokens=request.max_output_tokens,
        temperature=request.temperature,
        top_p=request.top_p,
        cache_key=header_safe(request.prompt_cache_key, 64),
    )


def _output_format(wanted: wire.Format | None) -> OutputFormat | None:
    if wanted is None or wanted.type == "text":
        return None
    if wanted.type == "json_object":
        return OutputFormat()
    if wanted.type != "json_schema":
        raise failures.invalid(f"The text.format {quoted(wanted.type)} is not supported.")
    if wanted.schema is None:
        raise failures.invalid("A json_schema text.format needs a `schema`.")
    return OutputFormat(wanted.schema, wanted.name or "answer", bool(wanted.strict))
