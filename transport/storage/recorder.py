"""The ledger and telemetry, written on a thread of their own so that no fault or delay there reaches a request."""

import contextlib
import queue
import threading
import time
from collections.abc import Callable

from msgspec.structs import asdict

from translate.records.accounting import Record, Shape
from translate.records.failed_request import FailedRequest
from transport.host.home import Home
from transport.host.log import log
from transport.storage.ledger import LEDGER_ERRORS, Ledger
from transport.storage.telemetry import Telemetry

MAX_WAITING = 10_000
CLOSING_SECONDS = 3


class Recorder:
    """Queues ledger rows, telemetry events and other writes for a background thread."""

    def __init__(self, home: Home) -> None:
        self.last_failure: FailedRequest | None = None  # In memory only, because it contains a prompt.
        self.on_request: Callable[[Record], None] | None = None  # It is given each row at once, unlike the ledger.
        self._ledger = Ledger(home.ledger_file)
        self._telemetry = Telemetry(home.telemetry_file)
        self._jobs: queue.Queue[Callable[[], None] | None] = queue.Queue(MAX_WAITING)
        self._thread = threading.Thread(target=self._work, name="recorder", daemon=True)
        self._thread.start()

    def request(self, record: Record, shape: Shape | None) -> None:
        fields = asdict(record)
        fields["code"] = fields.pop("error_code")
        self.event(f"request_{fields.pop('outcome')}", **fields)
        self.later(lambda: self._ledger.add(record, shape))
        if self.on_request:
            self.on_request(record)

    def failure(self, failed: FailedRequest) -> None:
        self.last_failure, line = failed, failed.log_line()
        self.later(lambda: log.warning("%s", line))

    def event(self, name: str, **fields: object) -> None:
        line = {"version": 1, "time": round(time.time(), 3), "event": name}
        line |= {key: value for key, value in fields.items() if value is not None}
        self.later(lambda: self._telemetry.append(line))

    def later(self, job: Callable[[], None]) -> None:
        """Queue a job for the background thread. The job is dropped if the queue is full."""
        with contextlib.suppress(queue.Full):
            self._jobs.put_nowait(job)

    def close(self) -> None:
        with contextlib.suppress(queue.Full):
            self._jobs.put(None, timeout=CLOSING_SECONDS)
        self._thread.join(CLOSING_SECONDS)

    def _work(self) -> None:
        last_problem = None
        while job := self._jobs.get():
            try:
                job()
            except (OSError, *LEDGER_ERRORS) as error:
                if str(error) != last_problem:
                    log.warning("A record was lost: %s", error)
                last_problem = str(error)
            if self._jobs.empty():
                self._ledger.close()
        self._ledger.close()
