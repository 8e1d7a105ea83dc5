"""Prompt text that asks a CLI for one request's options.

A live session remembers such text, so an option that no longer applies has to be withdrawn in the prompt too.
"""

from translate.upstreams import prompted
from translate.upstreams.sessions.continuation import Step
from translate.upstreams.sessions.request import SessionRequest


def tool_choice(request: SessionRequest, step: Step) -> str | None:
    had_one = step.earlier and prompted.tool_choice(step.earlier.tool_choice, request.toolbox)
    lifted = "The earlier rule on which tools to call no longer applies." if had_one else None
    return prompted.tool_choice(request.options.tool_choice, request.toolbox) or lifted


def output_format(request: SessionRequest, step: Step) -> str | None:
    """Return the text that asks for a format or withdraws it.

    A format applies until the final answer, so requests that bring tool results do not repeat it.
    """
    wanted, earlier = request.options.output_format, step.earlier and step.earlier.output_format
    if wanted is None:
        return "The earlier request for an answer in JSON no longer applies." if earlier else None
    return None if wanted == earlier and step.results else prompted.output_format(wanted)
