"""The model list, in OpenAI's shape and in Codex's. One row that Codex cannot read empties its whole picker."""

import re

from translate.core import jsontext
from translate.core.jsontext import Json
from translate.core.models import PRIORITY, TEXT_ONLY, WITH_IMAGES, ModelInfo
from translate.core.turn import Target
from translate.profiles.local_servers import SMALL_WINDOW
from translate.stages.route.index import ModelIndex

SHORT_PROMPT = """You are a coding agent that works in the user's terminal, in their project.
Look at the code before you change it. Run commands with the shell tool, and edit files with apply_patch.
Do what was asked and no more, follow the project's conventions and any AGENTS.md, and check your work when you can.
Never discard the user's changes or run a destructive command unless they ask for it.
Carry on until the task is done, then say briefly what you changed and what you could not verify."""

MAX_ROWS_WITH_LONG_PROMPT = 300  # Every row contains the prompt, and Codex is known to read 10 MB.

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
_NOT_SERVED = {"supports_search_tool": False, "prefer_websockets": False, "upgrade": None, "availability_nux": None}


def render_catalog(index: ModelIndex, codex_prompt: str | None) -> Json:
    default = index.default()
    listed = sorted(index.listed.items(), key=lambda entry: (entry[1] != default, not _is_configured(entry[1])))
    rows = [
        _row(name, target, position, codex_prompt, is_hidden=name not in index.listed)
        for position, (name, target) in enumerate([*listed, *index.other_names().items()])
    ]
    data = [{"id": name, "object": "model", "created": 0, "owned_by": target.provider_id} for name, target in listed]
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


def _is_configured(target: Target) -> bool:
    return target.model in target.provider.model_metadata


def _display_name(name: str, target: Target) -> str:
    """Return the configured display name, or else the name that the model is listed under.

    A discovered name would not say which provider serves the model, and so which bill pays for it.
    """
    configured = target.provider.model_metadata.get(target.model)
    return (configured and configured.display_name) or name


def _row(name: str, target: Target, position: int, codex_prompt: str | None, *, is_hidden: bool) -> Json:
    info, upstream_row = target.info, target.info.codex_row or {}
    window = info.context_window
    has_room = position < MAX_ROWS_WITH_LONG_PROMPT and (window is None or window >= SMALL_WINDOW)
    prompt = upstream_row.get("base_instructions") or (has_room and codex_prompt) or SHORT_PROMPT
    defaults = {
        "description": f"{info.display_name or target.model}, through {target.provider.route}",
        "shell_type": "unified_exec",
        "support_verbosity": False,
        "truncation_policy": {"mode": "tokens", "limit": min(10_000, window // 4) if window else 10_000},
        "experimental_supported_tools": [],
        "model_messages": {"instructions_template": prompt},
        "apply_patch_tool_type": "freeform",
    }
    ours = {
        "slug": name,
        "display_name": _display_name(name, target),
        "visibility": "hide" if is_hidden or upstream_row.get("visibility", "list") != "list" else "list",
        "supported_in_api": True,
        "priority": position,
        "context_window": window,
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
