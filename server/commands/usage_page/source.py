"""Gathers what the page shows."""

import threading
import time
from collections.abc import Callable, Mapping
from datetime import date, datetime
from functools import partial
from typing import Generic, TypeVar

from translate.core.user_error import UserError
from translate.records.fixes import FAILURE_FIXES
from translate.records.page.glance import Present, glance
from translate.records.page.history import History, details, periods
from translate.records.usage import Total
from transport.commands.usage_report import load_report, report_settings
from transport.host import files, instance
from transport.host.home import Home
from transport.storage.plan_limits import load_limits

# After a reading, the ledger is left alone for this many times as long as the reading took.
REST_FACTOR = 10

T = TypeVar("T")


class Reading(Generic[T]):
    """A value from the ledger. It is read again only after a change, and the less often the longer that takes."""

    def __init__(self, read: Callable[[], T], clock: Callable[[], float] = time.monotonic) -> None:
        self._read, self._clock = read, clock
        self._last: tuple[T, object] | None = None  # The value, and the stamp that it was read at.
        self._rests_until = 0.0
        self._lock = threading.Lock()

    def at(self, stamp: object) -> T:
        with self._lock:
            started = self._clock()
            if self._last is None or (stamp != self._last[1] and started >= self._rests_until):
                self._last = self._read(), stamp
                ended = self._clock()
                self._rests_until = ended + REST_FACTOR * (ended - started)
            return self._last[0]


class Source:
    """Renders the page from one home's ledger, settings and server."""

    def __init__(self, home: Home, days: int) -> None:
        self._home, self._days = home, days
        self._spent_today = Reading(self._read_today)
        self._histories = {str(days): Reading(partial(self._read_history, days)) for days in periods(days)}

    def view(self, choices: Mapping[str, str]) -> str:
        """Render the page for the `days` and the `show` of its address. A choice that is not offered is ignored."""
        stamp = self._stamp()
        history = self._histories.get(choices.get("days", ""), self._histories[str(self._days)]).at(stamp)
        present = self._present(self._spent_today.at(stamp))
        return glance(present) + details(history, periods(self._days), choices.get("show", ""), FAILURE_FIXES)

    def _stamp(self) -> object:
        """Return a value that changes with the day, the ledger's rows and the user's prices."""
        ledger = self._home.ledger_file
        stamps = map(files.stamp, (ledger, ledger.with_name(f"{ledger.name}-wal"), self._home.config_file))
        # A stamp ends with the size. A reader may itself leave an empty -wal file behind, which is no change.
        return date.today(), [stamp for stamp in stamps if stamp and stamp[-1]]

    def _present(self, spent: Total) -> Present:
        config, settings_problem = report_settings(self._home)
        try:
            server, problem = instance.server_status(self._home, config.port), None
        except UserError as error:
            server, problem = None, str(error)
        return Present(
            time=datetime.now().astimezone(),
            spent=spent,
            daily_dollars=config.limits.daily_dollars,
            limits={name: limits for name, limits in load_limits(self._home).items() if name in config.providers},
            server=server,
            server_problem=problem,
            settings_problem=settings_problem,
        )

    def _read_today(self) -> Total:
        return load_report(self._home, 1, ("day",)).total

    def _read_history(self, days: int) -> History:
        return History(days=days, last_day=date.today(), report=load_report(self._home, days))
