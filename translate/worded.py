"""Options that an upstream lacks, asked for in words at the end of one request."""

import re

from translate import jsontext
from translate.conversation import OutputFormat, ToolChoice
from translate.tools import Toolbox

_FENCED = re.compile(r"\s*```[a-zA-Z]*\n(.*)```\s*", re.DOTALL)


def tool_choice(choice: ToolChoice, toolbox: Toolbox) -> str | None:
    """The reply is held to the choice afterwards, by `translate.calls`."""
    names = ", ".join(toolbox.name_of(key) for key in choice.only or ())
    if choice.mode == "none":
        return "Do not call any tool in this reply." if toolbox.functions else None
    if choice.forced_tool:
        return f"In this reply you must call the tool {names}, and no other."
    if choice.mode == "required":
        return (
            f"In this reply you must call at least one {f'of these tools, and no other: {names}' if names else 'tool'}."
        )
    return f"In this reply you may call only these tools: {names}." if names else None


def output_format(wanted: OutputFormat | None) -> str | None:
    if wanted is None:
        return None
    request = "Give your final answer as one JSON value, with no code fence and no other text."
    if wanted.schema is None:
        return f"{request} It must be an object."
    return f"{request} It must match this JSON Schema:\n{jsontext.dumps(wanted.schema)}"


def joined(*requests: str | None) -> str:
    return "\n\n".join(filter(None, requests))


def unfenced(text: str) -> str:
    """Models often put a code fence around JSON, even when asked not to."""
    fenced = _FENCED.fullmatch(text)
    return fenced[1].strip() if fenced else text
