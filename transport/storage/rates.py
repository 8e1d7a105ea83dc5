"""The server's copy of the rates that it needs, which a child process takes from the price table."""

import asyncio
import sys
import time
from collections.abc import Callable, Iterable

import msgspec

from translate.core import jsontext
from translate.profiles.prices import TABLE_VENDORS, Rates
from translate.records.accounting import Record
from transport.host.installation import ROOT
from transport.host.log import log
from transport.host.programs import output_of

RETRY_SECONDS = 60

_PROGRAM = (
    "import sys; sys.path.insert(0, sys.argv[1]); from transport.commands.print_rates import main; main(sys.argv[2:])"
)


class ServerRates:
    """Fetches rates in the background, and calls `on_arrival` when some have come."""

    def __init__(self, on_arrival: Callable[[], None]) -> None:
        self.fetching: asyncio.Task[None] | None = None
        self._on_arrival = on_arrival
        self._known: dict[tuple[str, str], Rates | None] = {}
        self._wanted: set[tuple[str, str]] = set()
        self._retry_at = 0.0

    def find(self, vendor: str, model: str) -> Rates | None:
        return self._known.get((vendor, model))

    def lacks(self, record: Record) -> bool:
        """Whether the table may have rates for a request, and none have come yet."""
        keys = _keys_of(record)
        return not any(map(self._known.get, keys)) and any(key not in self._known for key in keys)

    def ask(self, records: Iterable[Record]) -> None:
        """Start to fetch the rates for these requests, and any that an earlier attempt has failed to get."""
        self._wanted.update(key for record in records for key in _keys_of(record) if key not in self._known)
        if self._wanted and self.fetching is None and time.monotonic() >= self._retry_at:
            self.fetching = asyncio.create_task(self._fetch())

    async def _fetch(self) -> None:
        try:
            while keys := list(self._wanted):
                argv = [sys.executable, "-E", "-P", "-c", _PROGRAM, str(ROOT), *map(jsontext.dumps, keys)]
                rates = msgspec.json.decode(await output_of(argv) or b"", type=list[Rates | None])
                self._known.update(zip(keys, rates, strict=True))
                self._wanted.difference_update(keys)
                self._on_arrival()
        except msgspec.DecodeError:
            self._retry_at = time.monotonic() + RETRY_SECONDS
            log.warning("The price table could not be read, so the daily cap cannot count the models that need it.")
        finally:
            self.fetching = None


def _keys_of(record: Record) -> list[tuple[str, str]]:
    vendor = record.vendor
    return [(vendor, model) for model in (record.served_model, record.model) if model and vendor in TABLE_VENDORS]
