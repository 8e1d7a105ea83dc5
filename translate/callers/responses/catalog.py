"""The model list, in OpenAI's shape and in Codex's. One row that Codex cannot read empties its whole picker."""

import re

from translate.callers.responses import abilities, picker
from translate.callers.responses.descriptions import describe
from translate.callers.responses.picker import Entry, Habits
from translate.callers.responses.tool_search import offers_tool_search
from translate.core import jsontext
from translate.core.jsontext import Json
from translate.core.models import PRIORITY, TEXT_ONLY, WITH_IMAGES, ModelInfo, positive
from translate.core.turn import Target
from translate.profiles.local_servers import SMALL_WINDOW
from translate.stages.route.index import ModelIndex

SHORT_PROMPT = """You are a coding agent that works in the user's terminal, in their project.
Look at the code before you change it. Run commands with the shell tool, and edit files with apply_patch.
Do what was asked and no more, follow the project's conventions and any AGENTS.md, and check your work when you can.
Never discard the user's changes or run a destructive command unless they ask for it.
Carry on until the task is done, then say briefly what you changed and what you could not verify."""

_EFFORT_DESCRIPTIONS = {
    "none": "No reasoning",
    "minimal": "The least reasoning",
    "low": "Quick, for simple tasks",
    "medium": "Balances speed and depth",
    "high": "Deeper, for hard tasks",
    "xhigh": "Deeper still",
    "max": "The most reasoning",
}
# What an upstream's own row may promise that the gateway does not serve.
_NOT_SERVED = {"prefer_websockets": False, "upgrade": None, "availability_nux": None}


def render_catalog(index: ModelIndex, codex_prompt: str | None, habits: Habits) -> Json:
    entries, reviewer = picker.entries(index, habits), picker.reviewer(index)
    rows = [_row(entry, position, codex_prompt, reviewer) for position, entry in enumerate(entries)]
    listed = {entry.name: entry.target for entry in entries if entry.is_shown} | index.listed
    data = [
        {"id": name, "object": "model", "created": 0, "owned_by": target.provider_id} for name, target in listed.items()
    ]
    return {"object": "list", "data": data, "models": rows}


def base_prompt_from(bundled_catalog: bytes) -> str | None:
    """Take the prompt of a bundled model that has plain tools, less its claim to be GPT."""
    rows = (jsontext.parse_object(bundled_catalog) or {}).get("models")
    for row in rows if isinstance(rows, list) else ():
        match row:
            case {"model_messages": {"instructions_template": str(prompt)}} if prompt and _has_plain_tools(row):
                return re.sub(r",? based on GPT-[\d.]*\d", "", prompt).replace("{{ personality }}", "")
    return None


def default_effort(info: ModelInfo) -> str | None:
    levels = info.reasoning_efforts
    if levels is None or info.default_reasoning_effort in levels:
        return info.default_reasoning_effort
    return next((level for level in ("medium", "high", *levels) if level in levels), None)


def _has_plain_tools(row: Json) -> bool:
    return not row.get("use_responses_lite") and "code_mode" not in str(row.get("tool_mode"))


def _display_name(name: str, target: Target) -> str:
    """Return the configured display name, or else the name that the model is listed under.

    A discovered name would not say which provider serves the model, and so which bill pays for it.
    """
    configured = target.provider.model_metadata.get(target.model)
    return (configured and configured.display_name) or name


def _largest_window(target: Target) -> int | None:
    """Return the most that Codex's own `model_context_window` setting may claim for the model.

    An upstream's row may allow more than its usual window, unless the user has stated the window.
    """
    configured = target.provider.model_metadata.get(target.model)
    allowed = positive((target.info.codex_row or {}).get("max_context_window"))
    return (configured and configured.context_window) or allowed or target.info.context_window


def _row(entry: Entry, position: int, codex_prompt: str | None, reviewer: Target | None) -> Json:
    name, target = entry.name, entry.target
    info, upstream_row = target.info, target.info.codex_row or {}
    window = info.context_window
    has_room = window is None or window >= SMALL_WINDOW
    prompt = upstream_row.get("base_instructions") or (has_room and codex_prompt) or SHORT_PROMPT
    defaults = {
        "shell_type": "unified_exec",
        "support_verbosity": abilities.takes_verbosity(target),
        "supports_image_detail_original": abilities.takes_original_images(target),
        # An upstream's own prompt has the rules for skills in it, unless its row says otherwise.
        "include_skills_usage_instructions": has_room and not upstream_row,
        "include_plugin_usage_instructions": has_room and not upstream_row,
        "truncation_policy": {"mode": "tokens", "limit": min(10_000, window // 4) if window else 10_000},
        "experimental_supported_tools": [],
        "model_messages": {"instructions_template": prompt},
        "apply_patch_tool_type": "freeform",
    }
    ours = {
        "slug": name,
        "display_name": _display_name(name, target),
        "description": describe(target),
        "visibility": "list" if entry.is_shown else "hide",
        "supported_in_api": True,
        "priority": position,
        "context_window": window,
        "max_context_window": _largest_window(target),
        "auto_review_model_override": (reviewer or target).slug,
        "supports_search_tool": offers_tool_search(target),
        "input_modalities": WITH_IMAGES if info.takes_images else TEXT_ONLY,
        "default_reasoning_level": default_effort(info),
        "supported_reasoning_levels": [_level(effort, upstream_row) for effort in info.reasoning_efforts or ()],
        "service_tiers": [_tier(tier, upstream_row) for tier in info.service_tiers or ()],
    }
    kept = {key: value for key, value in upstream_row.items() if value is not None}
    row = defaults | kept | (_NOT_SERVED if upstream_row else {}) | ours
    return {key: value for key, value in row.items() if value is not None}


def _level(effort: str, upstream_row: Json) -> Json:
    theirs = (level for level in upstream_row.get("supported_reasoning_levels") or () if level["effort"] == effort)
    return {"effort": effort, "description": _EFFORT_DESCRIPTIONS.get(effort, effort)} | next(theirs, {})


def _tier(tier: str, upstream_row: Json) -> Json:
    theirs = (entry for entry in upstream_row.get("service_tiers") or () if entry["id"] == tier)
    name, description = ("Fast", "Faster, at a higher price") if tier == PRIORITY else (tier, tier)
    return {"id": tier, "name": name, "description": description} | next(theirs, {})
