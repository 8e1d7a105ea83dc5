"""What Codex has to be told in order to use the gateway."""

import re
from collections.abc import Iterator, Mapping, Sequence

from translate.callers.responses.catalog import default_effort
from translate.commands.codex_arguments import PROFILE as PROFILE
from translate.core.jsontext import Json
from translate.core.turn import Target
from translate.settings.toml_lines import KeyPath, inline_toml, value_at

PROVIDER_ID = "gateway"
"""The gateway's id in Codex's settings. Codex files each chat under it, so it never changes."""

PROVIDER_NAME = "Responses Gateway"

SEARCH_SUPPORT = "supports_standalone_web_search"
# With the provider's key above, the first makes Codex search through the gateway. The second stops the warning, at
# each start, that the first is under development.
SEARCH_SWITCHES: tuple[KeyPath, ...] = (("features", "standalone_web_search"), ("suppress_unstable_features_warning",))

# The auth command may have to start the server, for which Codex's own five seconds are too few on a busy machine.
_AUTH_TIMEOUT_MS = 40_000

_MEMORY_MODELS = {"extract_model": "gpt-6-luna", "consolidation_model": "gpt-6.1-terra"}


def provider_table(port: int, token_command: Sequence[str]) -> Json:
    """Return the gateway's table for Codex's `model_providers`.

    The name must not be "OpenAI", which turns on remote compaction.
    """
    base_url = f"http://127.0.0.1:{port}/v1"
    return {
        "name": PROVIDER_NAME,
        "base_url": base_url,
        "model_catalog_url": f"{base_url}/models",
        "request_max_retries": 0,  # Codex still retries five times; its two loops would multiply to thirty.
        SEARCH_SUPPORT: True,
        "auth": {"command": token_command[0], "args": list(token_command[1:]), "timeout_ms": _AUTH_TIMEOUT_MS},
    }


def token_from_file(token_file: str) -> Json:
    """Return the overrides for a Codex whose server is known to be there. A shell starts far sooner than Python."""
    auth = f"model_providers.{PROVIDER_ID}.auth"
    script = 'read -r token <"$1"; printf %s "$token"'
    return {f"{auth}.command": "/bin/sh", f"{auth}.args": ["-c", script, "sh", token_file]}


def search_switches(*layers: Json) -> list[KeyPath]:
    """Return the switches for web search that the user has left open in these settings, of which the last wins."""
    if setting(SEARCH_SWITCHES[0], *layers) is False:
        return []
    return [path for path in SEARCH_SWITCHES if setting(path, *layers) is None]


def with_users_choice(provider: Json, *layers: Json) -> Json:
    """Return the gateway's table, with search turned off in it if the user has done that."""
    is_off = any(value_at(layer, ("model_providers", PROVIDER_ID, SEARCH_SUPPORT)) is False for layer in layers)
    return provider | {SEARCH_SUPPORT: not is_off}


def setting(path: KeyPath, *layers: Json) -> object:
    """Return a setting's value from the last of the layers that has it."""
    return next((value for layer in reversed(layers) if (value := value_at(layer, path)) is not None), None)


def model_settings(target: Target) -> Json:
    """Return the Codex settings that choose a model together with its effort.

    Codex would otherwise send the effort that the user has set for another model.
    """
    effort = "none" if target.info.reasoning_efforts == () else default_effort(target.info)
    return {"model": target.slug} | ({"model_reasoning_effort": effort} if effort else {})


def capturing_proxy(environ: Mapping[str, str]) -> str | None:
    """Return the variable that makes Codex send even loopback traffic to a proxy."""
    exempt = re.split(r"[,\s]+", environ.get("NO_PROXY") or environ.get("no_proxy", ""))
    if {"127.0.0.1", "127.0.0.0/8", "*"}.intersection(exempt):
        return None
    return next((name for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy") if environ.get(name)), None)


def bypassing_proxy(environ: Mapping[str, str]) -> dict[str, str]:
    if capturing_proxy(environ) is None:
        return dict(environ)
    hosts = ",".join(filter(None, (environ.get("NO_PROXY") or environ.get("no_proxy"), "127.0.0.1")))
    return {**environ, "NO_PROXY": hosts, "no_proxy": hosts}


def obstacles(settings: Json, environ: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Yield each thing that keeps plain Codex from the gateway or its models, with its fix."""
    if proxy := capturing_proxy(environ):
        fix = 'Add to your shell\'s profile: export NO_PROXY="127.0.0.1,$NO_PROXY"'
        yield f"${proxy} sends plain `codex` to a proxy instead of the gateway.", fix
    if "model_catalog_json" in settings:
        yield "model_catalog_json hides the gateway's models from /model.", "Remove it from Codex's config.toml."


def side_models(settings: Json) -> list[str]:
    """Return the models that Codex asks for by itself, whatever the chat's model is."""
    review = settings.get("review_model")
    return ([review] if isinstance(review, str) else []) + memory_models(settings)


def memory_models(*layers: Json) -> list[str]:
    if not setting(("features", "memories"), *layers):
        return []
    return [str(setting(("memories", key), *layers) or default) for key, default in _MEMORY_MODELS.items()]


def in_place_of_profile(provider: Json, profile: Json, layers: Sequence[Json]) -> Json:
    """Return what the gateway's profile says, by dotted key, for a Codex that cannot be given that profile."""
    table = with_users_choice(provider, profile, *layers)
    kept = {key: profile[key] for key in ("model", "model_reasoning_effort") if key in profile}
    switches = {".".join(path): setting(path, profile) is not False for path in search_switches(*layers)}
    return {"model_provider": PROVIDER_ID, f"model_providers.{PROVIDER_ID}": table} | kept | switches


def as_overrides(settings: Json) -> list[str]:
    return [word for key, value in settings.items() for word in ("-c", f"{key}={inline_toml(value)}")]
