"""Checks the gateway's settings, its files, its server and its providers."""

import shlex
from collections.abc import Iterator, Mapping, Sequence

from translate.commands import service
from translate.commands.doctor.finding import Finding
from translate.commands.doctor.program_checks import TESTED
from translate.core.quoting import quoted
from translate.profiles.local_servers import SMALL_WINDOW, local_server_of
from translate.records import amounts
from translate.records.status import ProviderStatus, Status
from translate.settings import network
from translate.stages.route.index import ModelIndex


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


def _renewal(has_service: bool) -> str:
    return f"To give it this shell's variables: gateway {'service install' if has_service else 'restart'}"
