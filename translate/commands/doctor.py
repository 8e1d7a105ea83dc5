"""What `gateway doctor` makes of the facts that it has gathered."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from msgspec import Struct

from translate.commands import codex_settings, codex_setup, service
from translate.core.failures import Code, quoted
from translate.core.jsontext import Json
from translate.profiles.local_servers import SMALL_WINDOW, local_server_of
from translate.records import amounts, network
from translate.records.accounting import Record
from translate.records.daily_cap import PRICE_ADVICE, CapStatus, unpriced_warning
from translate.records.fixes import FAILURE_FIXES, GENERAL_FIX
from translate.records.status import ProviderStatus, Status
from translate.records.usage import failure_counts
from translate.stages.route.consent import alias_line, find_without_chat
from translate.stages.route.index import ModelIndex

# Each CLI's npm package, and the version that the tests run.
TESTED = {
    "codex": ("@openai/codex", "0.177.3"),
    "claude": ("@anthropic-ai/claude-code", "2.1.358"),
    "copilot": ("@github/copilot", "1.0.102"),
}


class Finding(Struct, frozen=True):
    """The result of one check."""

    level: Literal["ok", "warning", "problem"]  # A problem stops something from working, and a warning may.
    topic: str
    text: str
    fix: str = ""


def configuration(index: ModelIndex, place: str) -> Iterator[Finding]:
    config = index.config
    yield Finding("ok", "settings", place)
    names = {"defaultModel": config.default_model} | {f"aliases.{quoted(alias)}": alias for alias in config.aliases}
    for key, name in names.items():
        if name and index.find(name) is None:
            text = f"{key}: no provider serves {quoted(config.aliases.get(name, name))}."
            yield Finding("problem", "settings", text, "Set it to a name from `gateway models`.")


def file_modes(secret: Mapping[str, int], trusted: Mapping[str, int]) -> list[Finding]:
    """Check that other users can neither read a secret file nor change a trusted one."""
    exposed = [(path, "read") for path, mode in secret.items() if mode & 0o077]
    exposed += [(path, "change") for path, mode in trusted.items() if mode & 0o002]
    findings = [
        Finding("problem", "files", f"Other users can {verb} {path}.", f"chmod go-rwx {shlex.quote(path)}")
        for path, verb in exposed
    ]
    return findings or [Finding("ok", "files", "keys, logins and the token are private")]


def server(status: Status | None, port: int, version: str, code: str, *, is_expected: bool) -> Iterator[Finding]:
    """Check that the server is running if it is expected to be, and in the installed version.

    A server is expected once there is a service, or plain Codex is set up to use it, unless Codex starts it.
    """
    if status is None and is_expected:
        fix = "Run `gateway start`."
        yield Finding("problem", "server", "Not running, so plain `codex` cannot connect.", fix)
    elif status is None:
        yield Finding("ok", "server", f"starts with `gateway codex`; port {port} is free")
    elif status.version != version:
        text = f"Version {status.version} is running, but {version} is installed."
        yield Finding("warning", "server", text, "Run `gateway restart`.")
    elif status.code != code:
        text = "The gateway's files have changed since it started, so it runs other code than is installed."
        yield Finding("warning", "server", text, "Run `gateway restart`.")
    else:
        yield Finding("ok", "server", f"running on port {port}")


def server_environment(
    status: Status | None, environ: Mapping[str, str], digest: str, *, has_service: bool
) -> Iterator[Finding]:
    """Check that the running server has this shell's proxies, certificates and keys, whose hash is `digest`.

    The providers are tried from this shell, which says nothing of a server that takes another way to them.
    """
    if status is None or status.network is None:
        return
    here, there = network.without_secrets(environ), status.network
    for name in sorted(here.keys() | there.keys()):
        if here.get(name) != there.get(name):
            theirs, ours = there.get(name, "not set"), here.get(name, "not set")
            text = f"${name} is {theirs} in the running server, but {ours} in this shell."
            yield Finding("warning", "server", text, _renewal(has_service))
    if here == there and status.environment != digest and not has_service:  # A service is never given the keys.
        text = "It was started with other API keys, providers or proxy passwords than this shell has."
        yield Finding("warning", "server", text, _renewal(has_service))


def providers(here: Sequence[ProviderStatus], status: Status | None, *, has_service: bool) -> Iterator[Finding]:
    """Check each provider's discovery, both from this shell and in the running server.

    The running server may lack what this shell has, such as a key or a PATH.
    """
    there = {provider.id: provider.problem for provider in status.providers} if status else {}
    for provider in here:
        if provider.problem and provider.guessed:
            if provider.id in TESTED:
                yield Finding("warning", provider.id, "Its CLI is installed, but offers no model.", provider.problem)
        elif provider.problem:
            yield Finding("problem", provider.id, "Its models could not be listed.", provider.problem)
        elif problem := there.get(provider.id):
            text = f"It works from this shell, but the running server last said: {problem}"
            yield Finding("warning", provider.id, text, _renewal(has_service))
        else:
            yield Finding("ok", provider.id, f"{amounts.counted(provider.models, 'model')}, by {provider.route}")
    if not any(provider.models for provider in here):
        yield Finding("problem", "models", "No provider offers a model.", "Add one with `gateway add`.")


def service_keys(index: ModelIndex, environ: Mapping[str, str]) -> Iterator[Finding]:
    for note in service.left_behind(index.config, environ):
        yield Finding("warning", "service", *note)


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


def windows(index: ModelIndex) -> Iterator[Finding]:
    """Warn of context windows that are too small for Codex.

    A hosted catalog has small models that nobody picks, so only servers that the user runs are checked.
    """
    worst: dict[str, Finding] = {}
    for target in index.listed.values():
        local, window = local_server_of(target), target.info.served_window or target.info.context_window
        if local and (window < SMALL_WINDOW if window else local.loads_on_demand):
            size = f"a window of {window:,} tokens" if window else "an unknown window, which may be 4,096 tokens"
            text = f"{target.slug} has {size}. Codex needs {SMALL_WINDOW:,} or more."
            worst.setdefault(target.provider_id, Finding("warning", target.provider_id, text, local.fix()))
    yield from worst.values()


def daily_cap(cap: CapStatus | None) -> Iterator[Finding]:
    if cap is None:
        return
    if cap.is_reached:
        text = f"{cap.summary()}, so billed requests are refused."
        yield Finding("warning", "daily cap", text, FAILURE_FIXES[Code.DAILY_CAP_REACHED])
    else:
        yield Finding("ok", "daily cap", cap.summary())
    for model in cap.unpriced_models:
        yield Finding("warning", "daily cap", unpriced_warning(model), PRICE_ADVICE)


def recent_failures(records: Sequence[Record]) -> Iterator[Finding]:
    """Report the failures among `records`, which are those of the last day."""
    counts = failure_counts(records)
    if not counts:
        yield Finding("ok", "failures", f"none in {amounts.counted(len(records), 'request')} of the last 24 hours")
    for code, count in counts.items():
        sources = sorted({record.provider for record in records if record.error_code == code and record.provider})
        text = f"{count:,} {code} in the last 24 hours{' from ' * bool(sources)}{', '.join(sources)}."
        yield Finding("warning", "failures", text, FAILURE_FIXES.get(code, GENERAL_FIX))


def _only_prints_token(written: Json, provider: Json) -> bool:
    """Return whether the auth command is this installation's `token --file FILE`, which 0.1.0 wrote."""
    old, new = codex_setup.auth_arguments(written), codex_setup.auth_arguments(provider)
    return old[:-1] == [*new[: new.index("token")], "token", "--file"]


def _renewal(has_service: bool) -> str:
    return f"To give it this shell's variables: gateway {'service install' if has_service else 'restart'}"


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]
