"""The checks that a request passes before any inference, whichever protocol it came in.

A caller checks each image as it reads it, because only the caller knows whether the item is new or old.
"""

import re
from collections.abc import Collection

import pybase64
from msgspec.structs import replace

from translate.core import failures
from translate.core.conversation import Conversation, Image, Options, ToolChoice, ToolKey, is_blank
from translate.core.failures import quoted
from translate.core.turn import Target
from translate.profiles.routes import spec_of

MAX_ENCODED_BYTES = 8 * 1024 * 1024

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
            return _nearest_effort(effort, levels)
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


def _nearest_effort(effort: str, levels: tuple[str, ...]) -> str | None:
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
    """Check an inline image. Its bytes decide the media type, because upstreams refuse a wrong label."""
    header = _DATA_URL.match(url) if isinstance(url, str) else None
    if header is None:
        raise failures.unsupported("Images must be inline base64 data URLs; remote URLs and file ids are not fetched")
    if len(header.string) - header.end() > MAX_ENCODED_BYTES:
        raise failures.invalid("An image is over the limit of 8 MiB in base64")
    encoded = header.string[header.end() :]
    try:
        content = pybase64.b64decode(encoded, validate=True)
    except ValueError:
        raise failures.invalid("An image is not valid base64") from None
    for media_type, signature in _SIGNATURES.items():
        if signature.match(content):
            return Image(media_type, encoded, detail)
    raise failures.invalid("An image is not a PNG, JPEG, GIF or WebP file")
