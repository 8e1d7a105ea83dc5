"""The command line and environment that leave the CLI nothing to do but infer."""

import shlex
from collections.abc import Mapping

import msgspec

from translate.core import jsontext
from translate.core.config import CliProvider
from translate.core.models import PRIORITY
from translate.upstreams.claude import prompt
from translate.upstreams.claude.tool_server import SERVER_PREFIX, declaration
from translate.upstreams.sessions.continuation import seed
from translate.upstreams.sessions.environment import configured, inherited
from translate.upstreams.sessions.request import SessionRequest

_DAY_MS = "86400000"


def _locked_down(*, built_in: str, allowed: str) -> tuple[str, ...]:
    return (
        *("-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"),
        *("--tools", built_in, "--allowedTools", allowed, "--permission-mode", "dontAsk"),
        *("--setting-sources", "", "--safe-mode", "--strict-mcp-config", "--disable-slash-commands"),
        "--no-session-persistence",
    )


LOCKED_DOWN = _locked_down(built_in="", allowed=SERVER_PREFIX.removesuffix("__"))

_SETTINGS: jsontext.Json = {"crossSessionInbound": "refuse"}
_SWITCHES = {
    # No tool but the caller's.
    "CLAUDE_CODE_DISABLE_ADVISOR_TOOL": "1",
    "ENABLE_TOOL_SEARCH": "false",
    # No text of the CLI's own. It would describe the wrong folder, and take the cache breakpoint.
    "CLAUDE_CODE_DISABLE_ENVIRONMENT_INFO": "1",
    "CLAUDE_CODE_DISABLE_CURRENT_DATE": "1",
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    # No inference that a request did not ask for, and none on another model.
    "DISABLE_AUTO_COMPACT": "1",
    "CLAUDE_CODE_MAX_RETRIES": "0",
    "CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK": "1",
    "CLAUDE_CODE_DISABLE_REFUSAL_RETRY": "1",
    "CLAUDE_CODE_DISABLE_REFUSAL_FALLBACK": "1",
    "CLAUDE_CODE_NO_MODEL_FALLBACK": "1",
    "CLAUDE_CODE_HARBOR_KITE": "0",  # The inbox through which other Claude sessions could send input.
    "DISABLE_AUTOUPDATER": "1",
    # Descriptions and results arrive whole. No request is as large as these.
    "CLAUDE_CODE_MAX_MCP_DESCRIPTION_LENGTH": "100000000",
    "MAX_MCP_OUTPUT_TOKENS": "100000000",
    # The gateway's own timers come first. When a call times out, the CLI infers again.
    "MCP_TOOL_TIMEOUT": _DAY_MS,
    "CLAUDE_CODE_SDK_MCP_TOOL_IDLE_TIMEOUT": _DAY_MS,
    "CLAUDE_STREAM_IDLE_TIMEOUT_MS": _DAY_MS,
    "CLAUDE_BYTE_STREAM_IDLE_TIMEOUT_MS": _DAY_MS,
}


def arguments(request: SessionRequest, prompt_file: str) -> list[str]:
    settings = _SETTINGS | ({"fastMode": True} if request.options.tier == PRIORITY else {})
    return [
        *LOCKED_DOWN,
        *("--include-partial-messages", "--thinking-display", "summarized", "--settings", jsontext.dumps(settings)),
        *("--model", request.turn.target.model, "--system-prompt-file", prompt_file),
        *(("--effort", request.options.effort) if request.options.effort else ()),
        *(() if request.live_thread else ("--max-turns", "1")),
    ]


def search_arguments(model: str, effort: str | None, instructions: str) -> list[str]:
    """Return the arguments for a web search, the one launch with a built-in tool. The query is not among them."""
    return [
        *_locked_down(built_in="WebSearch", allowed="WebSearch"),
        *("--thinking-display", "summarized", "--settings", jsontext.dumps(_SETTINGS)),
        *("--model", model, "--system-prompt", instructions, "--max-turns", "1"),
        *(("--effort", effort) if effort else ()),
    ]


def environment(
    environ: Mapping[str, str], provider: CliProvider, request: SessionRequest | None = None
) -> dict[str, str]:
    own = _SWITCHES | (_switches_for(request) if request else {})
    return inherited(environ, also=("CLAUDE_CONFIG_DIR",)) | own | configured(provider.env, environ)


def describe(request: SessionRequest) -> jsontext.Json:
    return {
        "command": shlex.join([request.provider.command, *arguments(request, "FILE")]),
        "variables of this request": _switches_for(request),
        "system prompt": request.system,
        "tools": list(map(declaration, request.toolbox.functions)),
        "message": msgspec.to_builtins(prompt.content(request, seed(request))),
    }


def _switches_for(request: SessionRequest) -> dict[str, str]:
    switches = {}
    if request.options.tier == PRIORITY:  # The fall back to standard speed counts as a retry.
        switches["CLAUDE_CODE_MAX_RETRIES"] = "1"
    if request.options.max_output_tokens:
        switches["CLAUDE_CODE_MAX_OUTPUT_TOKENS"] = str(request.options.max_output_tokens)
    # On extra usage the CLI's breakpoints would get a shorter lifetime, and such a one may not precede ours.
    if prompt.needs_own_marker(request):
        switches["CLAUDE_CODE_PROMPT_CACHE_TTL"] = "1h"
    return switches
