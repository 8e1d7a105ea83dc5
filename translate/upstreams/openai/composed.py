"""The Responses fields of a turn whose caller speaks another protocol, and so has no body to pass on."""

from msgspec import Raw
from msgspec.structs import replace

from translate.core import jsontext
from translate.core.conversation import OutputFormat, Tool
from translate.core.jsontext import Json
from translate.core.toolbox import schema_of
from translate.core.turn import Turn


def as_responses_turn(turn: Turn) -> tuple[Turn, dict[str, Raw]]:
    """Return the turn and the body's fields, as they would be from a Responses caller."""
    conversation, options = turn.conversation, turn.conversation.options
    reasons = options.effort != "none" and bool(options.effort or turn.target.info.reasoning_efforts)
    tools = {key: replace(tool, declaration=_declaration(tool)) for key, tool in conversation.tools.items()}
    text = {"format": _format(options.output_format), "verbosity": options.verbosity}
    fields = {
        "instructions": conversation.instructions or None,
        "max_output_tokens": options.max_output_tokens,
        "parallel_tool_calls": options.parallel_calls if tools else None,
        "prompt_cache_key": options.cache_key or turn.thread.id,
        "text": {key: value for key, value in text.items() if value} or None,
        # A model that reasons refuses sampling options, and one that does not refuses a request for its reasoning.
        **(
            {"include": ["reasoning.encrypted_content"]}
            if reasons
            else {"temperature": options.temperature, "top_p": options.top_p}
        ),
    }
    options = replace(options, summary=(options.summary or "auto") if reasons else None)
    given = {key: Raw(jsontext.encode(value)) for key, value in fields.items() if value is not None}
    return replace(turn, conversation=replace(conversation, tools=tools, options=options)), given


def _declaration(tool: Tool) -> Json:
    """Return a tool as a function. Without `strict: false` the API would make every optional property required."""
    described = {"name": tool.name, "description": tool.description, "parameters": schema_of(tool)}
    return {"type": "function", **described, "strict": False}


def _format(wanted: OutputFormat | None) -> Json | None:
    if wanted is None or wanted.schema is None:
        return {"type": "json_object"} if wanted else None
    return {"type": "json_schema", "name": wanted.name, "schema": wanted.schema, "strict": wanted.strict}
