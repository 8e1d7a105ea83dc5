"""Checks Codex and the CLIs: their versions, and how Codex is set up."""

from collections.abc import Iterator, Mapping, Sequence

from translate.commands import codex_settings, codex_setup
from translate.commands.doctor.finding import Finding
from translate.core.jsontext import Json
from translate.core.quoting import quoted
from translate.records import amounts
from translate.stages.route.consent import alias_line, find_without_chat
from translate.stages.route.index import ModelIndex

# Each CLI's npm package, and the version that the tests run.
TESTED = {
    "codex": ("@openai/codex", "0.177.3"),
    "claude": ("@anthropic-ai/claude-code", "2.1.358"),
    "copilot": ("@github/copilot", "1.0.102"),
}


def cli_version(name: str, found: str | None) -> Finding:
    package, tested = TESTED[name]
    topic, install = f"{name} CLI", f"npm install -g {package}@{tested}"
    if found is None:
        return Finding("problem", topic, "It is not installed, or does not start.", install)
    if _numbers(found) < _numbers(tested):
        return Finding("warning", topic, f"{found} is older than the tested {tested}.", install)
    if found != tested:
        return Finding("warning", topic, f"{found} is newer than the tested {tested}.", f"If it misbehaves: {install}")
    return Finding("ok", topic, f"{found}, as tested")


def catalog(offered: Sequence[str], accepted: Sequence[str]) -> Finding:
    if set(offered) <= set(accepted):
        return Finding("ok", "catalog", f"Codex accepts its {amounts.counted(len(offered), 'model')}")
    fix = "Update the gateway, or: npm install -g {}@{}".format(*TESTED["codex"])
    return Finding("problem", "catalog", "This Codex refuses the list of models, so /model would be empty.", fix)


def codex_config(settings: Json, provider: Json, index: ModelIndex, environ: Mapping[str, str]) -> Iterator[Finding]:
    """Check Codex's settings. `provider` is the table that a set-up would write now."""
    if codex_setup.uses_gateway(settings):
        written, again = codex_setup.our_provider(settings) or {}, "Run `gateway setup codex` again."
        only_prints_token = _only_prints_token(written, provider)
        keys = ("base_url", "model_catalog_url", *(() if only_prints_token else ("auth",)))
        if any(written.get(key) != provider[key] for key in keys):
            yield Finding("problem", "set-up", "Codex's config.toml names another port or installation.", again)
        elif (model := settings.get("model")) and index.find(str(model)) is None:
            yield Finding("problem", "set-up", f"No provider serves Codex's model, {quoted(model)}.", again)
        elif only_prints_token:
            yield Finding("warning", "set-up", "Plain `codex` uses the gateway, but does not start its server.", again)
        else:
            yield Finding("ok", "set-up", "plain `codex` uses the gateway")
    for obstacle in codex_settings.obstacles(settings, environ):
        yield Finding("warning", "set-up", *obstacle)
    for name in codex_settings.side_models(settings):
        if find_without_chat(name, index) is None:
            fix = f"Choose one under [aliases] in gateway.toml: {alias_line(name, index.default())}"
            text = f"Codex will ask for {quoted(name)}, and you have chosen no provider for that name."
            yield Finding("warning", "aliases", text, fix)


def _only_prints_token(written: Json, provider: Json) -> bool:
    """Return whether the auth command is this installation's `token --file FILE`, which 0.1.0 wrote."""
    old, new = codex_setup.auth_arguments(written), codex_setup.auth_arguments(provider)
    return old[:-1] == [*new[: new.index("token")], "token", "--file"]


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]
