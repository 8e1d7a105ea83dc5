"""What a running server says about itself at GET /gateway/status."""

import collections
from collections.abc import Collection, Mapping

from msgspec import Struct

from translate.stages.route.index import ModelIndex


class ProviderStatus(Struct, frozen=True):
    """The state of one provider."""

    id: str
    route: str
    models: int
    problem: str | None = None  # Why its last discovery failed.
    guessed: bool = False  # It was only looked for, not configured.


class SessionStatus(Struct, frozen=True):
    """The state of one CLI session."""

    provider: str
    model: str
    thread_id: str | None
    state: str
    idle_seconds: int


class Status(Struct, frozen=True, kw_only=True):
    """The state of a running server."""

    version: str  # The version that it started with, whatever is installed now.
    pid: int
    started_at: float
    on_demand: bool
    environment: str  # A hash of the variables that the server's providers depend on.
    discovering: bool
    requests: int
    config_problem: str | None
    providers: list[ProviderStatus]
    sessions: list[SessionStatus]
    # Version 0.1.0 reports none of the following.
    code: str = ""  # A hash of the files that it started with.
    in_background: bool = False  # `gateway start` has asked it to stay.
    network: dict[str, str] | None = None  # Its proxy and certificate variables, without any secret.


def provider_statuses(index: ModelIndex, problems: Mapping[str, str], guessed: Collection[str]) -> list[ProviderStatus]:
    counts = collections.Counter(target.provider_id for target in index.listed.values())
    return [
        ProviderStatus(name, provider.route, counts[name], problems.get(name), name in guessed)
        for name, provider in index.config.providers.items()
    ]
