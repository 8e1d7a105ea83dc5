"""The settings and the environment that Claude Code is started with. The token is only in the environment."""

import json
from collections.abc import Mapping

from translate.callers.responses.descriptions import describe
from translate.commands.claude_models import FLOOR, Lineup, window_of
from translate.core import jsontext
from translate.core.jsontext import Json
from translate.profiles.routes import own_search_of
from translate.stages.route.index import ModelIndex

DISPLACED = "GATEWAY_DISPLACED_SECRETS"
"""The variable that holds what a launch has changed, for a `gateway` command that is run from inside Claude Code."""

_SWITCHES = {
    "ENABLE_TOOL_SEARCH": "false",  # A tool that is found joins the list in its middle, which loses the prompt cache.
    "CLAUDE_CODE_GATEWAY_HINT_HEADERS": "1",  # They tell a chat from its side requests.
    "CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK": "1",  # It would send a failed request again.
    "CLAUDE_STREAM_IDLE_TIMEOUT_MS": "1800000",  # The gateway holds calls back, and has a time limit of its own.
    "CLAUDE_CODE_AUTO_MODE_SERVER": "0",  # The gateway gives no safety verdicts, so auto mode must ask a model.
    "CLAUDE_CODE_DISABLE_AGENT_VIEW": "1",  # Background chats run in a process that plain `claude` shares.
}
# Variables that choose another address, login or model.
_REDIRECTING = (
    *("ANTHROPIC_", "CLAUDE_CODE_OAUTH_", "CLAUDE_CODE_API_", "CLAUDE_CODE_HOST_", "CLAUDE_CODE_PROVIDER_"),
    *(f"CLAUDE_CODE_USE_{cloud}" for cloud in ("ANTHROPIC_", "BEDROCK", "FOUNDRY", "GATEWAY", "MANTLE", "VERTEX")),
)


def settings(lineup: Lineup, index: ModelIndex, users: Json) -> Json:
    """Return the value for `--settings`, with the user's own value for that flag merged in."""
    rows = [{"model": lineup.name_of(one), "label": one.slug, "description": describe(one)} for one in lineup.rows]
    # A model outside the picker can be typed. Claude Code takes the names of one Claude model for the same.
    known = sorted({**index.listed, lineup.start.slug: lineup.start}.values(), key=window_of)
    search = index.config.search
    can_search = search.type != "off" if search else own_search_of(lineup.start.provider) is not None
    defaults = {
        "modelPicker": {"replaceBuiltInOptions": True, "options": rows},
        "modelSettings": {one.slug: {"autoCompactWindow": max(window_of(one), FLOOR)} for one in known},
        "permissions": {"defaultMode": "default", "deny": [] if can_search else ["WebSearch"]},
    }
    merged = _merged(defaults, users)
    env = merged.get("env")
    ours = _SWITCHES | {"CLAUDE_CODE_MAX_CONTEXT_TOKENS": str(lineup.shared_window)}
    merged.pop("apiKeyHelper", None)
    return merged | {"model": lineup.name_of(lineup.start), "env": _kept(env if isinstance(env, dict) else {}) | ours}


def environment(environ: Mapping[str, str], port: int, token: str, default_model: str) -> dict[str, str]:
    """No model is named for an alias such as `haiku`. The server gives those to the model that the chat has by then."""
    exempt = environ.get("no_proxy") or environ.get("NO_PROXY")
    unproxied = exempt if exempt == "*" else ",".join(filter(None, (exempt, "127.0.0.1")))
    changed = _kept(environ) | {
        "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{port}",
        "ANTHROPIC_AUTH_TOKEN": token,
        "ANTHROPIC_DEFAULT_MODEL": default_model,
        "CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST": "1",  # Settings files then cannot name an address, a key or a proxy.
        "NO_PROXY": unproxied,
        "no_proxy": unproxied,
    }
    names = sorted(name for name in {*environ, *changed} if environ.get(name) != changed.get(name))
    return changed | {DISPLACED: json.dumps({name: environ.get(name) for name in names})}


def outer_environment(environ: Mapping[str, str]) -> dict[str, str]:
    """Undo `environment`. The gateway would otherwise detect itself as a provider, and miss the user's own key."""
    displaced = jsontext.parse_object(environ.get(DISPLACED, "").encode(errors="replace")) or {}
    return {name: value for name, value in {**environ, **displaced, DISPLACED: None}.items() if isinstance(value, str)}


def _kept(variables: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in variables.items() if not name.upper().startswith(_REDIRECTING)}


def _merged(ours: Json, theirs: Json) -> Json:
    """Join objects and lists, as Claude Code does with its own layers. Otherwise the user's value wins."""
    merged = ours | theirs
    for key in ours.keys() & theirs.keys():
        if isinstance(ours[key], dict) and isinstance(theirs[key], dict):
            merged[key] = _merged(ours[key], theirs[key])
        elif isinstance(ours[key], list) and isinstance(theirs[key], list):
            merged[key] = ours[key] + theirs[key]
    return merged
