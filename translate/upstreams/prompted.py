"""Prompt text that asks for options which an upstream lacks. It goes at the end of one request."""

from translate.core import jsontext
from translate.core.conversation import OutputFormat, ToolChoice
from translate.core.toolbox import Toolbox


def tool_choice(choice: ToolChoice, toolbox: Toolbox) -> str | None:
    """Return the sentence that asks for a tool choice. `translate.callers.calls` checks the reply against it."""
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
    """Return the sentences that ask for an answer in JSON."""
    if wanted is None:
        return None
    request = "Give your final answer as one JSON value, with no code fence and no other text."
    if wanted.schema is None:
        return f"{request} It must be an object."
    return f"{request} It must match this JSON Schema:\n{jsontext.dumps(wanted.schema)}"


def joined(*requests: str | None) -> str:
    return "\n\n".join(filter(None, requests))
