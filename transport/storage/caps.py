"""Holds requests to the user's `[limits]`, before any inference. With no limit set, it keeps and does nothing."""

import asyncio
import contextlib
import time

from translate.core.config import Limits
from translate.core.search import Findings
from translate.core.turn import Target
from translate.core.user_error import UserError
from translate.pipeline import Translation
from translate.profiles.search_services import SERVICES
from translate.records.accounting import Record
from translate.records.miss_stop import MissStop
from translate.records.search import search_record
from translate.stages.route.index import ModelIndex
from translate.stages.route.search import Searcher
from transport.host.home import Home
from transport.storage.day_meter import DayMeter
from transport.storage.ledger import reading
from transport.storage.plan_limits import PlanLimits
from transport.storage.recorder import Recorder

CACHE_MEMORY_SECONDS = 7 * 86_400


class Caps:
    """The daily cap and the stop on cache misses.

    A caller can send its next request before the last one has been wound up, so running requests count as well.
    """

    def __init__(self, home: Home, recorder: Recorder, plans: PlanLimits) -> None:
        self._home = home
        self._recorder = recorder
        self._plans = plans
        self._index: ModelIndex | None = None
        self._limits = Limits()
        self._meter: DayMeter | None = None
        self._stop: MissStop | None = None
        self._running: set[Translation] = set()

    def follow(self, index: ModelIndex) -> None:
        """Take the present settings and models."""
        if index is self._index:
            return
        self._index, self._limits = index, index.config.limits
        if self._limits.daily_dollars is None:
            self._meter = None
        elif self._meter:
            self._meter.follow(index)
        else:
            self._meter = DayMeter(self._home, self._recorder, index)
        self._recorder.on_request = self._meter.add if self._meter else None
        if not self._limits.stop_on_cache_misses:
            self._stop = None
        elif self._stop is None:
            self._stop = stop = MissStop()
            loop = asyncio.get_running_loop()
            self._recorder.later(lambda: _recall_caching_models(self._home, loop, stop))

    async def admit(self, translation: Translation, index: ModelIndex) -> None:
        """Raise the Failure that refuses a prepared request, or else watch it until `release`."""
        self.follow(index)
        if not (self._meter or self._stop):
            return
        turn = translation.turn
        if stop := self._stop:
            for other in self._running:
                if other.ended:
                    stop.note(other.record(), other.turn.thread)
            if refusal := stop.refusal(turn.target, turn.thread):
                raise refusal
        await self._check_spend(translation.record())
        self._running.add(translation)

    async def admit_search(self, searcher: Searcher, index: ModelIndex) -> None:
        """Raise the Failure that refuses a web search, if one does."""
        self.follow(index)
        if self._meter and (isinstance(searcher, Target) or SERVICES[searcher.type].is_billed):
            now = time.time()
            await self._check_spend(search_record(searcher, None, (now, now), Findings(), None))

    def release(self, translation: Translation) -> None:
        """Stop watching a request, just before the recorder is given its row."""
        if translation in self._running:
            self._running.remove(translation)
            if self._stop:
                self._stop.note(translation.record(), translation.turn.thread)

    async def close(self) -> None:
        if self._meter:
            await self._meter.close()

    async def _check_spend(self, request: Record) -> None:
        meter, cap = self._meter, self._limits.daily_dollars
        if meter is None or cap is None:
            return
        await meter.wait_for_ledger()
        if not meter.day.may_bill(request):
            return
        await meter.wait_for_rates(request, self._spent_so_far(), cap)
        plan = self._plans.by_provider.get(request.provider or "", ())
        if refusal := meter.day.refusal(cap, request, self._spent_so_far(), plan):
            raise refusal

    def _spent_so_far(self) -> list[Record]:
        return [translation.record() for translation in self._running]


def _recall_caching_models(home: Home, loop: asyncio.AbstractEventLoop, stop: MissStop) -> None:
    query = "SELECT DISTINCT provider || '/' || model FROM requests WHERE started_at >= ? AND cached_tokens > 0"
    with contextlib.suppress(UserError), reading(home.ledger_file) as database:
        rows = database.execute(query, (time.time() - CACHE_MEMORY_SECONDS,)).fetchall()
        loop.call_soon_threadsafe(stop.learn_caching, [name for (name,) in rows])
