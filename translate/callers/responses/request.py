"""From a wire request to a conversation that the target can take."""

from translate.callers.responses.items import ItemReader
from translate.callers.responses.tools import read_tool_choice, read_tools
from translate.core import failures
from translate.core.config import ChatCompletions, CodexSubscription, Provider, ResponsesApi
from translate.core.conversation import Conversation, Options, OutputFormat, is_blank
from translate.core.failures import quoted
from translate.core.turn import Target
from translate.stages.map_tiers import map_tier
from translate.wire import responses as wire

_NEED_STORED_STATE = ("previous_response_id", "conversation", "prompt", "background")


def validate(request: wire.Request, target: Target) -> Conversation:
    for field in _NEED_STORED_STATE:
        if getattr(request, field):
            raise failures.invalid(f"`{field}` is not supported: nothing is stored. Send the whole history in `input`.")
    wire_items = [wire.Item(role="user", content=request.input)] if isinstance(request.input, str) else request.input
    reader = ItemReader(
        text_only=_image_refusal(target),
        keeps_searches=serves_web_search(target.provider),
        keeps_declarations=isinstance(target.provider, CodexSubscription),
    )
    items = reader.read(wire_items or [])
    if not items and is_blank(request.instructions or ""):
        raise failures.invalid("`input` is missing or empty.")
    if request.max_output_tokens is not None and request.max_output_tokens < 1:
        raise failures.invalid("`max_output_tokens` must be at least 1.")
    tools = read_tools(request.tools or [], wire_items or [])
    reasoning, text = request.reasoning or wire.Reasoning(), request.text or wire.Text()
    options = Options(
        tool_choice=read_tool_choice(request.tool_choice, tools),
        parallel_calls=request.parallel_tool_calls is not False,
        effort=reasoning.effort,
        summary=reasoning.summary,
        tier=map_tier(request.service_tier, target),
        output_format=_output_format(text.format),
        verbosity=text.verbosity,
        max_output_tokens=request.max_output_tokens,
        temperature=request.temperature,
        top_p=request.top_p,
    )
    return Conversation(items, tools, request.instructions or "", options)


def serves_web_search(provider: Provider) -> bool:
    return isinstance(provider, CodexSubscription) or (isinstance(provider, ResponsesApi) and provider.web_search)


def _image_refusal(target: Target) -> str | None:
    if target.info.takes_images:
        return None
    kind = "chat model" if isinstance(target.provider, ChatCompletions) else "model"
    return f"This {kind} does not accept images"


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
