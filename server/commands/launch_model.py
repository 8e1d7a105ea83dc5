"""Gets the server going for a launch, and settles the model that Codex or Claude Code starts with."""

import contextlib
import sys
import time
from collections.abc import Sequence
from typing import NoReturn

from server.commands.advice import NOTHING_FOUND
from translate.commands import model_choice
from translate.core.config import Config, KeyedProvider
from translate.core.failures import unreachable
from translate.core.turn import Target
from translate.core.user_error import UserError
from translate.profiles.local_servers import is_run_by_user, local_server_of
from translate.records.status import ProviderStatus
from translate.settings.presets import CLI_PRESETS
from translate.stages.route.index import ModelIndex
from transport.host import head_start, instance
from transport.host.home import Home
from transport.host.lean_imports import load_http_libraries
from transport.host.ports import takes_connections
from transport.storage.listings import load_listings


def warn(text: str) -> None:
    from server.commands import terminal  # It is slow to import, and most launches from a script print nothing.

    terminal.warn(f"gateway: {text}")


def _progress() -> contextlib.AbstractContextManager[None]:
    if not sys.stderr.isatty():
        return contextlib.nullcontext()
    from server.commands import terminal

    return terminal.progress("Starting the gateway and finding models")


class ModelSearch:
    """Finds a model that can answer now. `index` is what is known so far."""

    client = model_choice.CODEX

    def __init__(self, home: Home, config: Config, *, may_run_ahead: bool) -> None:
        """With `may_run_ahead`, a server that is still starting is waited for only if stored facts do not suffice."""
        self._home, self._config = home, config
        self._stopped: set[str] = set()
        self._was_running = False
        is_starting = head_start.is_under_way(home) and instance.server_status(home, config.port) is None
        self.has_seen_server = not (is_starting and may_run_ahead)
        if self.has_seen_server:
            with _progress():
                head_start.wait(home)
                self._was_running = instance.ensure_server(home, config, warn) and not is_starting
        self._reload()

    def default(self) -> Target:
        """Return the model for a user who has chosen none. A stopped local server gives way to the next default."""
        self._wait_for(None)
        target = self.index.default() or self._give_up([])
        while not self._answers(target):
            other = self.index.default()
            if other is None or other.provider_id in self._stopped:
                raise self._stopped_error(target.slug, target)
            target = other
        return self.index.find(target.slug) or target

    def asked(self, name: str) -> Target | None:
        """Return the model of `-m`. A name that nobody serves goes on to the server, which suggests a better one."""
        target = self._wait_for(name)
        if target and not self._answers(target):
            raise self._stopped_error(name, target)
        return self.index.find(name)

    def chosen(self, name: str, *, may_ask: bool) -> Target:
        """Return a model that was chosen earlier. If it is lost, another provider's takes the user's consent."""
        target = self._wait_for(name)
        if target and self._answers(target) and (target.slug in self.index.listed or not is_run_by_user(target)):
            return self.index.find(name) or target
        self._wait_for(None)
        stopped = target.provider_id if target and target.provider_id in self._stopped else None
        reason = model_choice.why_lost(name, stopped, self.client)
        stand_in = next(filter(self._answers, model_choice.stand_ins(self.index, target, self._stopped)), None)
        if not (stand_in and may_ask and sys.stdin.isatty() and sys.stderr.isatty()):
            raise model_choice.choose_another(reason, stand_in, self.client)
        warn(reason)
        warn(f"Start with {stand_in.slug} this time? Pick it in /model to keep it. [y/N]")
        if input().strip().lower() not in ("y", "yes"):
            refusal = f"{self.client.title} was not started, as its model is missing."
            raise model_choice.choose_another(refusal, None, self.client)
        return stand_in

    def _stopped_error(self, name: str, target: Target) -> UserError:
        reason = model_choice.why_lost(name, target.provider_id, self.client)
        return model_choice.choose_another(reason, None, self.client)

    def _give_up(self, failed: Sequence[ProviderStatus]) -> NoReturn:
        raise UserError(why_no_model(failed) or NOTHING_FOUND)

    def _reload(self) -> None:
        self.index = ModelIndex(self._config, load_listings(self._home))

    def _answers(self, target: Target) -> bool:
        """Whether a model's server runs, if it is a local one. A stored listing does not show that."""
        if is_run_by_user(target) and target.provider_id not in self._stopped and not self._is_plainly_there(target):
            problems = [entry.problem for entry in self._look_again(target)]
            if unreachable(target.provider_id).message in problems:
                self._stopped.add(target.provider_id)
        return target.provider_id not in self._stopped

    def _is_plainly_there(self, target: Target) -> bool:
        """Whether an open port is proof enough, which spares a discovery.

        It is not for a server of a known kind, which may have been restarted with another model or window.
        """
        return target.slug in self.index.listed and local_server_of(target) is None and _has_open_port(target)

    def _look_again(self, target: Target) -> list[ProviderStatus]:
        """Ask a local server for its models. A running gateway does that far sooner than this process can.

        The port is tried first, since a server that is stopping may still answer on a connection that is kept open.
        """
        provider_id, is_open = target.provider_id, _has_open_port(target)
        statuses = instance.discover_by_server(self._home, self._config, provider_id) if is_open else None
        if statuses is None:
            return self._try_again([provider_id])
        self._reload()
        return statuses

    def _try_again(self, provider_ids: Sequence[str]) -> list[ProviderStatus]:
        load_http_libraries()
        from transport.commands.adding import try_again

        failed = try_again(self._home, provider_ids)
        self._reload()
        return failed

    def _wait_for(self, name: str | None) -> Target | None:
        """Return a model as soon as its provider has a listing, or whatever has that name once discovery has ended."""
        home, port = self._home, self._config.port
        with _progress():
            while not ((target := self.index.find(name or "")) and target.provider_id in self.index.discovered):
                head_start.wait(home)
                status = instance.server_status(home, port) or instance.start_server(home, port)
                self._reload()
                if not status.discovering:
                    return self._after_discovery(name or "", status.providers)
                time.sleep(instance.POLL_SECONDS)
        return target

    def _after_discovery(self, name: str, providers: Sequence[ProviderStatus]) -> Target | None:
        failed = [entry for entry in providers if entry.problem and entry.id in self._config.providers]
        if self._was_running and failed:  # The user may have signed in, or started a server, since it last looked.
            failed, self._was_running = self._try_again([entry.id for entry in failed]), False
        if not (self.index.find(name) or self.index.default() or self._stopped):
            self._give_up(failed)
        return self.index.find(name)


def _has_open_port(target: Target) -> bool:
    return isinstance(target.provider, KeyedProvider) and takes_connections(target.provider.base_url)


def why_no_model(failed: Sequence[ProviderStatus]) -> str | None:
    """Return each provider's reason for having no model, or None if no provider was found.

    A local server that was only looked for on its usual port is left out, but an installed CLI is not.
    """
    reasons = [f"  {entry.id}: {entry.problem}" for entry in failed if not entry.guessed or entry.id in CLI_PRESETS]
    if not reasons:
        return None
    return "\n".join(["No provider has listed a model.", *reasons, "For other providers: gateway add"])
