"""The last reported limits of each plan. They are stored, because a CLI reports them only after an answer."""

import time
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from translate.core import limits
from translate.core.limits import Limit
from transport.host import state_files
from transport.host.home import Home
from transport.storage.recorder import Recorder


class _Stored(Struct):
    """The format of limits.json."""

    version: Literal[1]
    providers: dict[str, list[Limit]]


def load_limits(home: Home) -> dict[str, list[Limit]]:
    if (stored := state_files.load(home.limits_file, _Stored)) is None:
        return {}
    return {name: limits.updated(known, (), time.time()) for name, known in stored.providers.items()}


class PlanLimits:
    """Keeps each plan's latest limits in memory, and saves them in the background when they change."""

    def __init__(self, home: Home, recorder: Recorder) -> None:
        self._file = home.limits_file
        self._recorder = recorder
        self.by_provider = load_limits(home)

    def report(self, provider_id: str, reported: Sequence[Limit]) -> None:
        known = self.by_provider.get(provider_id, [])
        if reported and (current := limits.updated(known, reported, time.time())) != known:
            self.by_provider[provider_id] = current
            stored = _Stored(1, dict(self.by_provider))
            self._recorder.later(lambda: state_files.store(self._file, stored))
