"""`gateway codex`, which runs Codex through the gateway. The user's config.toml and login stay as they are."""

import os
import shutil
import sys
import time
from collections.abc import Sequence
from typing import NoReturn

from server.commands import terminal
from server.commands.advice import NO_CODEX, NOTHING_FOUND
from translate.commands import codex_settings
from translate.core.config import Config
from translate.core.failures import UserError, quoted, unreachable
from translate.core.jsontext import Json
from translate.core.turn import Target
from translate.profiles.local_servers import is_run_by_user
from translate.records.status import ProviderStatus
from translate.settings.presets import CLI_PRESETS
from translate.stages.route.index import ModelIndex
from transport.commands import codex_files
from transport.host import instance
from transport.host.home import Home
from transport.storage.listings import load_listings
from transport.storage.settings import load_settings


def codex(*arguments: str) -> None:
    """Run Codex through the gateway, starting the server if need be.

    Parameters
    ----------
    arguments
        Passed to Codex as they are, such as `exec "fix the tests"` or `resume --last`.
    """
    program = shutil.which("codex")
    if program is None:
        raise UserError(NO_CODEX)
    ours = _arguments_for_gateway(arguments) if codex_settings.needs_server(arguments) else []
    sys.stdout.flush()
    os.execve(program, [program, *ours, *arguments], codex_settings.bypassing_proxy(os.environ))


def _arguments_for_gateway(arguments: tuple[str, ...]) -> list[str]:
    home = Home.locate()
    config = load_settings(home).config
    instance.register_client(home)
    saved = codex_files.read_toml(codex_files.profile_file()).get("model")
    asked = codex_settings.chosen_model(arguments)
    with terminal.progress("Starting the gateway and finding models"):
        target = wait_for_model(home, config, asked or saved, was_running=ensure_server(home, config))
        target = _with_running_server(home, config, target, is_chosen=bool(asked or saved or config.default_model))
    provider, model = codex_files.provider_table(home, config.port), codex_settings.model_settings(target)
    profile = codex_files.update_profile(provider, {} if asked else model)
    overrides: Json = {}
    if asked and asked != saved:
        overrides = _effort_for(target, profile.get("model_reasoning_effort"))
    elif saved and ModelIndex(config, load_listings(home)).find(saved) is None:
        terminal.warn(f"gateway: no provider serves {quoted(saved)} now, so Codex starts with {target.slug}.")
        overrides = model
    if sys.stdout.isatty() and not codex_files.is_set_up():  # Codex's own parting hint leaves out `gateway`.
        terminal.warn("To come back to this chat later, run `gateway codex resume`, not `codex resume`.")
    if codex_settings.takes_our_profile(arguments):
        return [*codex_settings.profile_arguments(arguments), *codex_settings.as_overrides(overrides)]
    saved_model = {key: profile[key] for key in ("model", "model_reasoning_effort") if key in profile}
    layers = (codex_files.users_settings(), codex_files.users_settings(codex_settings.chosen_profile(arguments)))
    provider = codex_settings.with_users_choice(provider, profile, *layers)
    whole: Json = {
        "model_provider": codex_settings.PROVIDER_ID,
        f"model_providers.{codex_settings.PROVIDER_ID}": provider,
    }
    whole |= {".".join(path): True for path in codex_settings.search_switches(*layers)}
    return codex_settings.as_overrides(whole | saved_model | overrides)


def _with_running_server(home: Home, config: Config, target: Target, *, is_chosen: bool) -> Target:
    """Return the model to start with, or raise if its local server is stopped. A stored listing does not show that.

    A model that nobody chose gives way to the next default.
    """
    if not is_run_by_user(target):
        return target
    from transport.commands.adding import try_again

    problems = [entry.problem for entry in try_again(home, [target.provider_id])]
    index = ModelIndex(config, load_listings(home))
    if unreachable(target.provider_id).message not in problems:
        return index.find(target.slug) or target
    if not is_chosen and (other := index.default()) and other.provider_id != target.provider_id:
        return _with_running_server(home, config, other, is_chosen=False)
    raise UserError(
        f"Codex would start with {quoted(target.slug)}, but the server of {quoted(target.provider_id)} is not running. "
        "Start it, or choose another model with `gateway codex -m MODEL`. `gateway models` lists them."
    )


def _effort_for(target: Target, saved_effort: object) -> Json:
    """Return the overrides that give this model a valid effort.

    The saved effort belongs to the saved model, and stays only if this model has it too.
    """
    if saved_effort in (target.info.reasoning_efforts or ()):
        return {}
    return {key: value for key, value in codex_settings.model_settings(target).items() if key != "model"}


def ensure_server(home: Home, config: Config) -> bool:
    """Start the server if need be, and return whether it was already running.

    An unused on-demand server is replaced if it is of another version or lacks this shell's keys.
    """
    status = instance.server_status(home, config.port)
    if status and status.on_demand and status.environment != instance.environment_digest(config):
        if instance.has_clients(home):
            terminal.warn("gateway: the running server was started with other API keys, and keeps using those.")
        else:
            instance.stop_server(status)
            status = None
    if status is None:
        instance.start_server(home, config.port)
    return status is not None


def wait_for_model(home: Home, config: Config, wanted: str | None, *, was_running: bool) -> Target:
    """Wait for discovery, and return the model that Codex starts with.

    That is the wanted model as soon as its provider has a listing. Once discovery has ended, it is the wanted model if
    any provider serves that name, and otherwise the default.
    """
    name = wanted or config.default_model or ""
    while True:
        status = instance.server_status(home, config.port) or instance.start_server(home, config.port)
        index = ModelIndex(config, load_listings(home))
        if (target := index.find(name)) and target.provider_id in index.discovered:
            return target
        if not status.discovering:
            break
        time.sleep(instance.POLL_SECONDS)
    failed = [entry for entry in status.providers if entry.problem and entry.id in config.providers]
    if was_running and failed:  # The user may have signed in, or started a server, since it last looked.
        from transport.commands.adding import try_again

        failed = try_again(home, [entry.id for entry in failed])
        index = ModelIndex(config, load_listings(home))
    return index.find(name) or index.default() or _give_up(failed)


def _give_up(failed: Sequence[ProviderStatus]) -> NoReturn:
    """Raise the error for having no model, with each provider's reason.

    A local server that was only looked for on its usual port is left out, but an installed CLI is not.
    """
    reasons = [f"  {entry.id}: {entry.problem}" for entry in failed if not entry.guessed or entry.id in CLI_PRESETS]
    if not reasons:
        raise UserError(NOTHING_FOUND)
    raise UserError("\n".join(["No provider has listed a model.", *reasons, "For other providers: gateway add"]))
