"""What the model reads: a seed, or a live session's next input.

GitHub bills a premium request for the model call after any new message, and none for the call after tool results.
"""

import hashlib
from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from translate.core import jsontext
from translate.core.config import CliProvider
from translate.core.conversation import Image, Message, Options, OutputFormat, Result, images_of, is_blank, text_of
from translate.core.jsontext import Json
from translate.core.turn import Turn
from translate.stages.render_blocks import with_image_labels
from translate.upstreams import prompted
from translate.upstreams.copilot import errors
from translate.upstreams.copilot.rpc import Request
from translate.upstreams.sessions import demands
from translate.upstreams.sessions.continuation import Step
from translate.upstreams.sessions.request import SessionRequest, build_request

TOOL_PREFIX = "tool_"  # A name that equals a built-in tool's fails the turn, even though those are hidden.
MAX_RESULT_BYTES = 12 * 1024 * 1024  # Older CLIs take no message over 16 MiB.
RESULTS_AT_ONCE = 16  # They also take only 32 requests at a time.

_NOTHING_TO_ANSWER = "Write the assistant's next turn."


class Delivery(Struct, frozen=True):
    """The files and requests that give a session its next input."""

    files: dict[str, Image]  # They are written to the CLI's working folder first.
    stages: list[list[Request]]  # Each group is sent when the one before it is confirmed.


def session_request(turn: Turn, provider: CliProvider) -> SessionRequest:
    options = turn.conversation.options
    fixed = (summary_mode(options), options.verbosity)
    request = build_request(turn, provider, prefix=TOOL_PREFIX, fixed=fixed, fits_tool_channel=fits_tool_channel)
    has_history = any(not isinstance(item, Message) or item.role == "assistant" for item in request.items)
    if has_history and provider.sessions.mode == "live" and not (turn.thread.id or turn.thread.is_aside):
        raise errors.no_thread()
    return replace(request, has_native_format=True, prompted_json=prompts_for_json(options.output_format))


def summary_mode(options: Options) -> str:
    return options.summary if options.summary in ("none", "detailed") else "concise"


def delivery(request: SessionRequest, step: Step, session_id: str, pending: Mapping[str, str]) -> Delivery:
    """Return what to send to a session for one step.

    `pending` gives, for each waiting call's id, the id under which the CLI takes its result.
    """
    session = {"sessionId": session_id}
    messages, files = _messages(request, step)
    stages = []
    if step.earlier and request.options.effort and step.earlier.effort != request.options.effort:
        switch = {"modelId": request.turn.target.model, "reasoningEffort": request.options.effort}
        stages.append([Request("session.model.switchTo", session | switch)])
    if messages:
        # Beside results, only an immediate message joins their model call instead of making a second one.
        manner = {"mode": "immediate"} if step.results else _native_format(request.options.output_format)
        stages.append([Request("session.sendMessages", {**session, "messages": messages, **manner})])
    answers = [
        Request(
            "session.tools.handlePendingToolCall",
            {**session, "requestId": pending[result.call_id], "result": _tool_result(result)},
        )
        for result in step.results
    ]
    stages += [answers[start : start + RESULTS_AT_ONCE] for start in range(0, len(answers), RESULTS_AT_ONCE)]
    return Delivery(files, stages)


def prompts_for_json(wanted: OutputFormat | None) -> bool:
    """Return whether the prompt must ask for JSON, because the CLI's structured output needs a schema."""
    return wanted is not None and wanted.schema is None


def _messages(request: SessionRequest, step: Step) -> tuple[list[Json], dict[str, Image]]:
    messages: list[Json] = []
    files: dict[str, Image] = {}
    for index, block in zip(step.inputs, request.blocks(step.inputs), strict=True):
        named = {_file_name(index + 1, place, image): image for place, image in enumerate(block.images, 1)}
        attachments = [{"type": "file", "path": name, "displayName": name} for name in named]
        messages.append({"prompt": block.text, **({"attachments": attachments} if named else {})})
        files |= named
    words = _demands(request, step)
    if messages:
        messages[-1]["prompt"] = prompted.joined(messages[-1]["prompt"], words)
    elif words or not step.results:
        messages.append({"prompt": words or _NOTHING_TO_ANSWER})
    return messages, files


def _demands(request: SessionRequest, step: Step) -> str:
    if step.results and not step.inputs:  # Lifting a demand is not worth a premium request.
        return prompted.tool_choice(request.options.tool_choice, request.toolbox) or ""
    latest_format = request.options.output_format or (step.earlier.output_format if step.earlier else None)
    output_format = demands.output_format(request, step) if prompts_for_json(latest_format) else None
    return prompted.joined(demands.tool_choice(request, step), output_format)


def _native_format(wanted: OutputFormat | None) -> Json:
    if wanted is None or prompts_for_json(wanted):
        return {}
    schema = {"name": wanted.name, "schema": wanted.schema, "strict": wanted.strict}
    return {"responseFormat": {"type": "json_schema", "jsonSchema": schema}}


def _file_name(item: int, place: int, image: Image) -> str:
    """Name an image's file. The model is shown this path, so it is relative and the same in every session."""
    digest = hashlib.sha256(image.base64.encode()).hexdigest()[:8]
    return f"item-{item}-image-{place}-{digest}.{image.media_type.removeprefix('image/')}"


def _tool_result(result: Result) -> Json:
    images = [{"type": "image", "mimeType": part.media_type, "data": part.base64} for part in images_of(result.parts)]
    # The CLI shows the model only the text, whatever the type of the result.
    text = text_of(with_image_labels(result.marked_parts, "this result"))
    return {
        "textResultForLlm": "(no output)" if is_blank(text) else text,
        "resultType": "failure" if result.is_error else "success",
        **({"binaryResultsForLlm": images} if images else {}),
    }


def fits_tool_channel(result: Result) -> bool:
    return len(jsontext.encode(_tool_result(result))) <= MAX_RESULT_BYTES
