"""What Codex has to be told in order to use the gateway."""

import json
from collections.abc import Sequence

from translate.catalog import default_effort
from translate.jsontext import Json
from translate.turn import Target

PROVIDER_ID = "gateway"
"""Codex files each chat under its provider's id, so this never changes."""

PROFILE = "gateway"

# The first refuse a profile, and the others have no use for one or for a running server.
_TAKE_NO_PROFILE = {"app-server", "debug", "mcp-server", "exec-server", "remote-control"}
_NEED_NO_SERVER = {"login", "logout", "completion", "update", "help", "features", "mcp", "plugin", "sandbox"}
_FLAGS_WITH_VALUE = {
    *("-c", "--config", "-m", "--model", "-p", "--profile", "-s", "--sandbox", "-a", "--ask-for-approval"),
    *("-C", "--cd", "-i", "--image", "--add-dir", "--enable", "--disable", "--local-provider", "--remote"),
}


def provider_table(port: int, token_command: Sequence[str]) -> Json:
    """The name must not be "OpenAI", which turns on remote compaction."""
    base_url = f"http://127.0.0.1:{port}/v1"
    return {
        "name": "Responses Gateway",
        "base_url": base_url,
        "model_catalog_url": f"{base_url}/models",
        "request_max_retries": 0,  # Codex still retries five times; its two loops would multiply to thirty.
        "auth": {"command": token_command[0], "args": list(token_command[1:])},
    }


def model_settings(target: Target) -> Json:
    """Codex would otherwise send the effort that the user has set for another model."""
    effort = "none" if target.info.reasoning_efforts == () else default_effort(target.info)
    return {"model": target.slug} | ({"model_reasoning_effort": effort} if effort else {})


def needs_server(arguments: Sequence[str]) -> bool:
    asks_about_codex = {"-h", "--help", "-V", "--version"}.intersection(_before_separator(arguments))
    return not asks_about_codex and _subcommand(arguments) not in _NEED_NO_SERVER


def takes_our_profile(arguments: Sequence[str]) -> bool:
    """A second profile would replace ours."""
    has_own = any(word.startswith(("-p", "--profile")) for word in _before_separator(arguments))
    return not has_own and _subcommand(arguments) not in _TAKE_NO_PROFILE


def chosen_model(arguments: Sequence[str]) -> str | None:
    words = _before_separator(arguments)
    for word, following in zip(words, [*words[1:], None], strict=False):
        if word in ("-m", "--model"):
            return following
        if word.startswith("--model="):
            return word.removeprefix("--model=")
    return None


def as_overrides(settings: Json) -> list[str]:
    return [word for key, value in settings.items() for word in ("-c", f"{key}={_inline_toml(value)}")]


def _inline_toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}={_inline_toml(item)}" for key, item in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)


def _before_separator(arguments: Sequence[str]) -> list[str]:
    words = list(arguments)
    return words[: words.index("--")] if "--" in words else words


def _subcommand(arguments: Sequence[str]) -> str | None:
    words = iter(_before_separator(arguments))
    for word in words:
        if word in _FLAGS_WITH_VALUE:
            next(words, None)
        elif not word.startswith("-"):
            return word
    return None
