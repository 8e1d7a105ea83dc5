"""The checks that a request passes before any inference, whichever protocol it came in.

A caller checks each image as it reads it, because only the caller knows whether the item is new or old.
"""

import re
from collections.abc import Collection

import pybase64
from msgspec.structs import replace

from translate.core import failures
from translate.core.conversation import Conversation, Document, Image, Options, ToolChoice, ToolKey, is_blank
from translate.core.quoting import quoted
from translate.core.turn import Target
from translate.profiles.routes import spec_of

MAX_ENCODED_BYTES = 8 * 1024 * 1024
MAX_DOCUMENT_BYTES = 28 * 1024 * 1024  # In base64. Claude Code reads PDFs of up to 20 MB.

_EFFORT_SCALE = ("none", "minimal", "low", "medium", "high", "xhigh", "max", "ultra")
_DATA_URL = re.compile(r"data:[^,]{0,100};base64,", re.IGNORECASE)
_SIGNATURES = {
    "image/png": re.compile(rb"\x89PNG\r\n\x1a\n"),
    "image/jpeg": re.compile(rb"\xff\xd8\xff"),
    "image/gif": re.compile(rb"GIF8[79]a"),
    "image/webp": re.compile(rb"RIFF....WEBP", re.DOTALL),
}


def validate(conversation: Conversation, target: Target) -> Options:
    """Return the conversation's options, with the reasoning effort that the target is to get."""
    options = conversation.options
    if not conversation.items and is_blank(conversation.instructions):
        raise failures.invalid("`input` is missing or empty.")
    if options.max_output_tokens is not None and options.max_output_tokens < 1:
        raise failures.invalid("`max_output_tokens` must be at least 1.")
    _check_tool_choice(options.tool_choice, conversation.tools)
    if conversation.tools and target.info.supports_tools is False:
        raise failures.unsupported(
            f"{quoted(target.slug)} cannot call tools, so it can neither read files nor run commands. Pick another "
            "model in /model. If it does call tools, set supportsTools = true in its modelMetadata."
        )
    return replace(options, effort=_effort(options.effort, target))


def _check_tool_choice(choice: ToolChoice, tools: Collection[ToolKey]) -> None:
    for key in choice.only or ():
        if key not in tools:
            raise failures.invalid(f"tool_choice names {quoted(key[1])}, which is not a declared tool.")
    if choice.mode == "required" and not tools:
        raise failures.invalid("tool_choice requires a call, but no tool is declared.")


def _effort(requested: str | None, target: Target) -> str | None:
    """Return the reasoning effort to send to the target.

    OpenAI's levels come from a catalog made for Codex, whose names differ a little from those of the API.
    """
    levels = target.info.reasoning_efforts
    match spec_of(target.provider).efforts, requested:
        case "nearest", str(effort) if levels is not None:  # Codex may have inherited it from another model.
            return nearest_effort(effort, levels)
        case "openai_plan", "ultra" if not levels:
            return "max"
        case "openai_plan", "ultra" if levels and "ultra" in levels:  # The API refuses it, so the level below is sent.
            return levels[levels.index("ultra") - 1]
        case "openai_plan" | "openai_api", "disabled" if levels and "persistent" in levels:  # Codex's word for it.
            return requested
        case "openai_api", "none" if levels:  # The API has this level for models whose rows do not.
            return requested
        case _:
            return checked_effort(requested, target.slug, levels)


def nearest_effort(effort: str, levels: tuple[str, ...]) -> str | None:
    """Return the model's level that is closest to the effort, or None if it has none to compare with.

    Of two that are equally close the higher wins, and a wish for any reasoning at all never turns it off.
    """
    if effort in levels or effort not in _EFFORT_SCALE:
        return effort if effort in levels else None
    wanted = _EFFORT_SCALE.index(effort)
    places = [place for place, level in enumerate(_EFFORT_SCALE) if level in levels and level != "none"]
    return _EFFORT_SCALE[min(places, key=lambda place: (abs(place - wanted), -place))] if places else None


def checked_effort(effort: str | None, model: str, levels: tuple[str, ...] | None) -> str | None:
    """Return the effort to send, or raise if the model is known to lack it.

    Codex sends a configured effort unchecked, and upstreams refuse or silently change one that they lack.
    """
    if effort is None or levels is None or effort in levels:
        return effort
    if not levels and effort == "none":
        return None
    offer = f"Pick one of {', '.join(levels)}" if levels else "It takes none: pick the model again"
    raise failures.invalid(f"{quoted(model)} has no reasoning effort {quoted(effort)}. {offer} in /model.")


def image_refusal(target: Target) -> str | None:
    """Return the message with which the target refuses images, or None if it takes them."""
    return None if target.info.takes_images else f"This {spec_of(target.provider).model_noun} does not accept images"


def read_image(url: object, detail: str | None) -> Image:
    """Check an image that comes as a data URL."""
    header = _DATA_URL.match(url) if isinstance(url, str) else None
    if header is None:
        raise failures.unsupported("Images must be inline base64 data URLs; remote URLs and file ids are not fetched")
    return checked_image(header.string[header.end() :], detail)


def checked_image(encoded: str, detail: str | None = None) -> Image:
    """Check an image in base64. Its bytes decide the media type, because upstreams refuse a wrong label."""
    content = _decoded(encoded, "An image", MAX_ENCODED_BYTES)
    for media_type, signature in _SIGNATURES.items():
        if signature.match(content):
            return Image(media_type, encoded, detail)
    raise failures.invalid("An image is not a PNG, JPEG, GIF or WebP file")


def checked_document(encoded: str) -> Document:
    """Check a PDF in base64. Its signature may stand anywhere in the first kilobyte."""
    if b"%PDF-" not in _decoded(encoded, "A document", MAX_DOCUMENT_BYTES)[:1024]:
        raise failures.invalid("A document is not a PDF file")
    return Document(encoded)


def _decoded(encoded: str, what: str, limit: int) -> bytes:
    if len(encoded) > limit:
        raise failures.invalid(f"{what} is over the limit of {limit >> 20} MiB in base64")
    try:
        return pybase64.b64decode(encoded, validate=True)
    except ValueError:
        raise failures.invalid(f"{what} is not valid base64") from None
