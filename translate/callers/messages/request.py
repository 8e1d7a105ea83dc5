"""From a decoded request to the conversation that all routes share.

Claude Code knows only Claude's efforts and output limits, and sends them to every model. So they are fitted to the
model, where a Responses caller, which has read the catalog, would be refused.
"""

from msgspec.structs import replace

from translate.callers.messages.blocks import BlockReader, read_system
from translate.core import failures
from translate.core.config import AnthropicApi
from translate.core.conversation import Conversation, Options, OutputFormat, Tool, ToolChoice, ToolKey
from translate.core.quoting import quoted
from translate.core.turn import Target
from translate.profiles.messages_hosts import host_of
from translate.profiles.routes import spec_of
from translate.stages.validate.request import nearest_effort
from translate.wire import messages as wire

USUAL_MAX_TOKENS = 32_000  # What Claude Code asks of a model that it does not know.
MAX_STOP_SEQUENCES = 64
MAX_STOP_CHARACTERS = 1024

_EFFORT_BELOW_BUDGET = {4096: "low", 16_384: "medium"}


def read_conversation(request: wire.Request, target: Target, *, merges_prompts: bool) -> Conversation:
    if reason := spec_of(target.provider).refuses_messages:
        raise failures.invalid(f"{quoted(target.slug)} is not served through the Messages API. {reason}")
    if not request.messages:
        raise failures.invalid("`messages` is empty.")
    host = host_of(target)  # The server to which the request is going to be forwarded, if it is.
    reader = BlockReader(target, merges_prompts=merges_prompts, refuses=not (host and host.serves_claude))
    items, declared, options = reader.read(request.messages), request.tools or [], _options(request, target)
    if host:
        options = replace(options, summary=None)  # A signature is void without the text that came with it.
    if host and host.runs_hosted_tools and not all(tool.is_callers_own for tool in declared):
        # The upstream may meet a tool choice with a call that it runs itself, which the check does not see.
        options = replace(options, tool_choice=ToolChoice()) if options.tool_choice.mode == "required" else options
        tools = {tool.key: tool for tool in (_tool(tool) for tool in declared if tool.name)}
    else:
        tools = _tools(declared)
    return Conversation(items, tools, read_system(request.system), options)


def _tools(declared: list[wire.Tool]) -> dict[ToolKey, Tool]:
    """Return the caller's own tools. Those that Anthropic defines are left out, so that a new one breaks no chat."""
    tools = [_tool(tool) for tool in declared if tool.is_callers_own]
    if declared and not tools:
        raise failures.unsupported(
            f"The tool {quoted(declared[0].type)} is Anthropic's own, and the gateway cannot run it. Nothing was sent."
        )
    return {tool.key: tool for tool in tools}


def _tool(tool: wire.Tool) -> Tool:
    if not tool.name:
        raise failures.invalid("A tool needs a name.")
    description = tool.description or ""
    declaration = {"type": "function", "name": tool.name, "description": description, "parameters": tool.input_schema}
    return Tool(tool.name, description, tool.input_schema, declaration | {"strict": False})


def _options(request: wire.Request, target: Target) -> Options:
    choice, thinking = request.tool_choice or wire.ToolChoice(), request.thinking or wire.Thinking()
    config, levels = request.output_config or wire.OutputConfig(), target.info.reasoning_efforts
    effort = _wanted_effort(thinking, config)
    shows_thinking = thinking.type not in ("", "disabled") and thinking.display != "omitted"
    summary = "auto" if levels else None  # A model that does not reason may refuse to be asked for one.
    return Options(
        tool_choice=_tool_choice(choice),
        parallel_calls=not choice.disable_parallel_tool_use,
        effort=_effort(effort, target),
        summary=summary if shows_thinking else "none",
        output_format=OutputFormat(config.format.schema) if config.format else None,
        max_output_tokens=_output_limit(request.max_tokens, target),
        # Many models that reason refuse these two.
        temperature=None if levels else request.temperature,
        top_p=None if levels else request.top_p,
        stop_sequences=read_stop_sequences(request),
    )


def _tool_choice(choice: wire.ToolChoice) -> ToolChoice:
    match choice.type:
        case "auto":
            return ToolChoice()
        case "none":
            return ToolChoice("none")
        case "any":
            return ToolChoice("required")
        case "tool":
            return ToolChoice("required", ((None, choice.name),))
    raise failures.invalid(f"The tool_choice {quoted(choice.type)} is not supported.")


def _effort(wanted: str | None, target: Target) -> str | None:
    """Return the model's nearest level. If its levels are unknown, only a Messages server is told not to think."""
    levels = target.info.reasoning_efforts
    if wanted == "none" and levels is None and isinstance(target.provider, AnthropicApi):
        return wanted
    return nearest_effort(wanted, levels) if wanted and levels else None


def _wanted_effort(thinking: wire.Thinking, config: wire.OutputConfig) -> str | None:
    if thinking.type == "disabled":
        return "none"
    if isinstance(config.effort, str):
        return config.effort
    if (budget := thinking.budget_tokens) is None:
        return None
    return next((effort for limit, effort in _EFFORT_BELOW_BUDGET.items() if budget < limit), "high")


def _output_limit(wanted: int | None, target: Target) -> int | None:
    """Return a limit that the model takes, or None to leave it to the route.

    Some servers count the limit against the window, so it takes at most a part of that.
    """
    if wanted is not None and wanted < 1:
        raise failures.invalid("`max_tokens` must be at least 1.")
    own_limit, window = target.info.max_output_tokens, target.info.context_window
    if wanted is None or (own_limit is None and wanted >= USUAL_MAX_TOKENS):
        return None
    fitted = min(filter(None, (wanted, own_limit, (window or 0) // 4)))
    return max(fitted, spec_of(target.provider).least_output_limit)


def read_stop_sequences(request: wire.Request) -> tuple[str, ...]:
    sequences = request.stop_sequences or []
    if len(sequences) > MAX_STOP_SEQUENCES or not all(0 < len(text) <= MAX_STOP_CHARACTERS for text in sequences):
        limits = f"{MAX_STOP_SEQUENCES} texts of 1 to {MAX_STOP_CHARACTERS} characters"
        raise failures.invalid(f"`stop_sequences` takes at most {limits}.")
    return tuple(sequences)
