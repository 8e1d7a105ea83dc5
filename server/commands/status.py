"""`gateway status`, which shows what runs now and how much of each plan is left."""

import sys
import time
from collections.abc import Mapping, Sequence
from datetime import datetime

import msgspec

from server.commands import terminal
from server.commands.advice import NOTHING_FOUND
from translate.core import jsontext
from translate.core.limits import Limit
from translate.core.user_error import UserError
from translate.records import amounts
from translate.records.daily_cap import PRICE_ADVICE, CapStatus, unpriced_warning
from translate.records.status import ProviderStatus, SessionStatus, Status, provider_statuses
from translate.stages.route.index import ModelIndex
from transport.commands import service
from transport.commands.cap_status import cap_status
from transport.host import instance, presence
from transport.host.home import Home
from transport.storage.listings import load_listings
from transport.storage.plan_limits import load_limits
from transport.storage.settings import load_settings

_SERVER_FACTS = ("version", "pid", "started_at", "on_demand", "discovering", "requests", "config_problem")


def status(*, json: bool = False) -> None:
    """Show the server, its providers and live sessions, and what is left of each plan.

    A plan reports its limits with each answer, so they are those of the last request.

    Parameters
    ----------
    json
        Print all of it as JSON.
    """
    home = Home.locate()
    server, port = _running_server(home)
    providers = server.providers if server else []
    if server is None:
        settings = load_settings(home)
        providers = provider_statuses(ModelIndex(settings.config, load_listings(home)), {}, settings.guessed)
    known = {provider.id for provider in providers}
    providers = [provider for provider in providers if provider.models or not provider.guessed]
    limits = {name: limits for name, limits in load_limits(home).items() if name in known}
    sessions = server.sessions if server else []
    cap = _cap(home)
    if json:
        facts = server and {name: getattr(server, name) for name in _SERVER_FACTS}
        report = {"version": 1, "running": server is not None, "url": _url(port), "server": facts}
        report |= {"providers": providers, "limits": limits, "sessions": sessions, "daily_cap": cap}
        print(msgspec.json.format(jsontext.dumps(report), indent=2))
        return
    _show_server(server, port)
    _show_providers(providers, server)
    _show_cap(cap)
    _show_limits(limits)
    _show_sessions(sessions)


def _cap(home: Home) -> CapStatus | None:
    try:
        return cap_status(home, load_settings(home).config)
    except UserError as error:
        print(f"gateway: The day's spend is unknown. {error}", file=sys.stderr)
        return None


def _running_server(home: Home) -> tuple[Status | None, int]:
    """Return the server's status and port. It is also found while the settings are faulty, or name another port."""
    try:
        port = load_settings(home).config.port
    except UserError:
        if not (servers := presence.running(home)):
            raise
    else:
        if (server := instance.server_status(home, port)) or not (servers := presence.running(home)):
            return server, port
    return instance.server_status(home, servers[0].port), servers[0].port


def _url(port: int) -> str:
    return f"http://127.0.0.1:{port}/v1"


def _show_server(server: Status | None, port: int) -> None:
    if server is None:
        starter = "gateway start" if service.is_installed() else "gateway codex"
        terminal.say(f"○ Not running. To start it: {starter}", "yellow")
        return
    facts = [f"up {amounts.duration(time.time() - server.started_at)}", f"process {server.pid}"]
    facts += ["on demand"] if server.on_demand else []
    facts += [f"{amounts.counted(server.requests, 'request')} in progress"] if server.requests else []
    address = terminal.styled(f"● Running on {_url(port)}", "green")
    terminal.say(address + terminal.styled(f"  {', '.join(facts)}", "dim default"))
    if server.config_problem:
        terminal.say(server.config_problem, "yellow")


def _show_providers(providers: Sequence[ProviderStatus], server: Status | None) -> None:
    terminal.say()
    is_looking = server is not None and server.discovering
    if not providers:
        terminal.say(NOTHING_FOUND if server and not is_looking else "No provider is known yet: gateway discover")
        return
    rows = [(provider.id, provider.route, provider.models, _state(provider, is_looking)) for provider in providers]
    terminal.table(("Provider", "Route", "Models", "State"), rows, numeric=("Models",))


def _state(provider: ProviderStatus, is_looking: bool) -> object:
    if provider.problem:
        return terminal.styled(provider.problem, "red")
    if provider.models:
        return terminal.styled("ready", "green")
    return terminal.styled("looking for models" if is_looking else "no models yet: gateway discover", "yellow")


def _show_cap(cap: CapStatus | None) -> None:
    if cap is None:
        return
    terminal.say()
    if cap.is_reached:
        advice = "Billed requests are refused until midnight, or until you raise dailyDollars under [limits]."
        terminal.say(f"Daily cap reached: {cap.summary()}. {advice}", "red")
    else:
        terminal.say(f"Daily cap: {cap.summary()}")
    for model in cap.unpriced_models:
        terminal.say(f"{unpriced_warning(model)} {PRICE_ADVICE}", "yellow")


def _show_limits(by_provider: Mapping[str, Sequence[Limit]]) -> None:
    rows = [(name, *_limit_cells(limit)) for name, limits in by_provider.items() for limit in limits]
    if rows:
        terminal.say()
        terminal.table(("Plan", "Limit", "", "Left", "Resets"), rows, numeric=("Left",))


def _limit_cells(limit: Limit) -> tuple[object, ...]:
    left = limit.share_left
    colour = "green" if left > 0.25 else "yellow" if left > 0.1 else "red"
    resets = "not reported"
    if limit.resets_at is not None:
        wait = amounts.duration(limit.resets_at - time.time())
        resets = f"{datetime.fromtimestamp(limit.resets_at):%b %d %H:%M}, in {wait}"
    return limit.name, terminal.bar(left, 20, colour), f"{left:.0%}", resets


def _show_sessions(sessions: Sequence[SessionStatus]) -> None:
    rows = [
        (f"{one.provider}/{one.model}", one.thread_id or "-", one.state, amounts.duration(one.idle_seconds))
        for one in sessions
    ]
    if rows:
        terminal.say()
        terminal.table(("Live session", "Thread", "State", "Idle"), rows, numeric=("Idle",))
