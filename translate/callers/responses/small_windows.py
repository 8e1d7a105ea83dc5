"""Shorter descriptions of Codex's tools, for models that have little room."""

from msgspec.structs import replace

from translate.core.conversation import Tool, ToolKey
from translate.core.turn import Target
from translate.profiles.local_servers import SMALL_WINDOW

# Codex's own description of `web.run` takes about 1,000 tokens, most of them on how to cite and quote.
_SHORT_DESCRIPTIONS: dict[ToolKey, str] = {
    ("web", "run"): (
        "Search the internet with `search_query`, when the user asks for that or you need current facts. "
        "Cite your sources as Markdown links, never by their reference ids, and quote little."
    )
}


def fitted_to_window(tools: dict[ToolKey, Tool], target: Target) -> dict[ToolKey, Tool]:
    if (target.info.context_window or SMALL_WINDOW) >= SMALL_WINDOW:
        return tools
    return tools | {key: _described(tools[key], text) for key, text in _SHORT_DESCRIPTIONS.items() if key in tools}


def _described(tool: Tool, description: str) -> Tool:
    return replace(tool, description=description, declaration=tool.declaration | {"description": description})
