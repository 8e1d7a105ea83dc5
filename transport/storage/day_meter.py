"""The day's spend as the server knows it: what the ledger held when the cap was set, and each request since."""

import asyncio
import time
from collections.abc import Callable, Iterable
from datetime import datetime

from translate.core.failures import Code, Failure
from translate.core.user_error import UserError
from translate.records.accounting import Record, model_of, with_target
from translate.records.daily_cap import PRICE_ADVICE, DaySpend, unpriced_warning
from translate.records.spend import PriceList
from translate.stages.route.index import ModelIndex
from transport.host.home import Home
from transport.host.log import log
from transport.storage.ledger import read_records
from transport.storage.rates import ServerRates
from transport.storage.recorder import Recorder

PATIENCE_SECONDS = 30


def midnight_before(moment: float) -> float:
    return datetime.fromtimestamp(moment).replace(hour=0, minute=0, second=0, microsecond=0, fold=0).timestamp()


class DayMeter:
    """Keeps the day's records, so that they can be priced again when rates arrive or the user edits a price."""

    def __init__(self, home: Home, recorder: Recorder, index: ModelIndex, clock: Callable[[], float] = time.time):
        self._clock = clock
        self._records: list[Record] = []
        self._warned: set[str] = set()
        self._awaited: dict[str, Record] = {}  # A request of each model that only the table can price.
        self._rates = ServerRates(self._recount)
        self._is_loaded = asyncio.Event()
        self.follow(index)
        # In the recorder's queue, this reads exactly the rows that `add` is never given.
        loop, midnight = asyncio.get_running_loop(), self._day.midnight
        recorder.later(lambda: _load(home, midnight, loop, self._take_earlier))

    @property
    def day(self) -> DaySpend:
        if midnight_before(self._clock()) != self._day.midnight:
            self._recount()
        return self._day

    def follow(self, index: ModelIndex) -> None:
        """Take new settings or models. Their rates are fetched now, so that no request has to wait for them."""
        self._prices = PriceList(index.config.providers, self._rates.find)
        self._recount()
        self._rates.ask(with_target(Record(started_at=0), target) for target in index.listed.values())

    def add(self, record: Record) -> None:
        day = self.day  # A new day is counted afresh, which must not include this record yet.
        self._records.append(record)
        self._count(day, [record])

    async def wait_for_ledger(self) -> None:
        """Wait until the day's earlier requests are known. Only a request just after the cap's start has to."""
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                await self._is_loaded.wait()
        except TimeoutError:
            message = "The daily cap is waiting for ledger.sqlite3, which another program may have locked; retry."
            raise Failure(Code.GATEWAY_BUSY, message) from None

    async def wait_for_rates(self, request: Record, running: Iterable[Record], cap: float) -> None:
        """Wait for the rates that are on their way, if the decision on this request may depend on them."""
        spent = [*self._awaited.values(), *filter(self._needs_table, running)]
        self._rates.ask([request, *spent])
        may_be_free = self._day.dollars >= cap and self._rates.lacks(request)
        if (spent or may_be_free) and self._rates.fetching:
            await asyncio.wait([self._rates.fetching])

    async def close(self) -> None:
        if fetching := self._rates.fetching:
            fetching.cancel()
            await asyncio.wait([fetching])

    def _take_earlier(self, records: list[Record]) -> None:
        for record in records:
            record.vendor = self._prices.vendor(record)
        self._records[:0] = records
        self._recount()
        self._is_loaded.set()

    def _recount(self) -> None:
        midnight = midnight_before(self._clock())
        self._records = [record for record in self._records if record.started_at >= midnight]
        self._day, self._awaited = DaySpend(self._prices, midnight), {}
        self._count(self._day, self._records)

    def _count(self, day: DaySpend, records: list[Record]) -> None:
        for record in records:
            day.add(record)
        self._awaited |= {model_of(record): record for record in records if self._needs_table(record)}
        self._rates.ask(record for record in records if self._prices.amount(record) == "billed")
        for model in sorted(day.unpriced_models - self._warned - self._awaited.keys()):
            self._warned.add(model)
            log.warning("%s %s", unpriced_warning(model), PRICE_ADVICE)

    def _needs_table(self, record: Record) -> bool:
        if not self._rates.lacks(record):
            return False
        charge = self._prices.charge(record)
        return charge.amount == "billed" and charge.value is None and record.usage_reported


def _load(home: Home, since: float, loop: asyncio.AbstractEventLoop, take: Callable[[list[Record]], None]) -> None:
    try:
        records = read_records(home.ledger_file, since)
    except (UserError, OSError) as error:
        log.warning("The daily cap cannot count today's earlier requests. %s", error)
        records = []
    loop.call_soon_threadsafe(take, records)
