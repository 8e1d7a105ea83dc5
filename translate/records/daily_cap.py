"""`dailyDollars`: what one day's requests were billed, and which requests are refused once that reaches the cap."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from translate.core import failures
from translate.core.failures import Failure
from translate.core.limits import Limit
from translate.core.quoting import quoted
from translate.profiles.vendors import LOCAL
from translate.records import amounts, search
from translate.records.accounting import Record, model_of
from translate.records.spend import PriceList

# Only an answer tells that a plan has left extra usage. If no reset is known, one request may find out this often.
EXTRA_USAGE_SECONDS = 3600
PRICE_ADVICE = "Give it a `price` under its provider's modelMetadata in gateway.toml."


class CapStatus(Struct, frozen=True):
    """The day's spend against the cap."""

    daily_dollars: float
    billed_dollars: float
    is_reached: bool
    unpriced_models: list[str]  # Billed models that were used today, and that the cap could not count.

    def summary(self) -> str:
        return f"{amounts.dollars(self.billed_dollars)} of {amounts.dollars(self.daily_dollars)} billed today"


class DaySpend:
    """The sum of the requests that started at `midnight` or later, as `gateway usage` also counts a day."""

    def __init__(self, prices: PriceList, midnight: float, records: Iterable[Record] = ()) -> None:
        self.midnight = midnight
        self.dollars = 0.0
        self.unpriced_models: set[str] = set()
        self._prices = prices
        self._charging_models: set[str] = set()
        self._last_of_provider: dict[str | None, Record] = {}  # The latest request that its upstream took.
        for record in records:
            self.add(record)

    def add(self, record: Record) -> None:
        """Count a request that has ended, in whatever way."""
        if record.started_at < self.midnight:
            return
        if record.usage_reported and record.kind != search.KIND:  # A search does not tell of extra usage.
            self._last_of_provider[record.provider] = record
        charge = self._prices.charge(record)
        if charge.amount != "billed":
            return
        if charge.value:
            self.dollars += charge.value
            self._charging_models.add(model_of(record))
        elif charge.value is None and _needs_price(record, self._prices):
            self.unpriced_models.add(model_of(record))

    def status(self, cap: float) -> CapStatus:
        return CapStatus(cap, round(self.dollars, 6), _reaches(self.dollars, cap), sorted(self.unpriced_models))

    def may_bill(self, request: Record) -> bool:
        """Whether a request that is about to start is the cap's business. This needs no rates from the table."""
        if self._prices.amount(request) != "billed":
            return self._on_extra_usage(request) is not None
        return request.vendor != LOCAL or model_of(request) in self._charging_models or bool(self._prices.rate(request))

    def refusal(self, cap: float, request: Record, running: Iterable[Record], plan: Sequence[Limit]) -> Failure | None:
        """Return the failure that stops a request from starting, if one does.

        `running` holds what other requests have spent so far, and `plan` the limits of the request's provider.
        """
        charges = (self._prices.charge(record) for record in running if record.started_at >= self.midnight)
        dollars = self.dollars + sum(charge.value or 0 for charge in charges if charge.amount == "billed")
        if not (_reaches(dollars, cap) and self.may_bill(request)):
            return None
        paid = self._on_extra_usage(request)
        if _has_reset(paid, plan, request.started_at) if paid else self._is_free(request):
            return None
        return failures.daily_cap_reached(amounts.dollars(dollars), amounts.dollars(cap), is_extra_usage=bool(paid))

    def _on_extra_usage(self, request: Record) -> Record | None:
        """Return the provider's latest request, if its plan served that as paid extra usage."""
        last = self._last_of_provider.get(request.provider)
        return last if last and last.extra_usage else None

    def _is_free(self, request: Record) -> bool:
        rate = self._prices.rate(request)
        return rate is not None and not (rate.input or rate.output or model_of(request) in self._charging_models)


def unpriced_warning(model: str) -> str:
    return f"The daily cap does not count {quoted(model)}, because its price or its token counts are unknown."


def _reaches(dollars: float, cap: float) -> bool:
    return round(dollars, 9) >= cap  # In floating point, 0.7 and 0.1 come to less than 0.8.


def _needs_price(record: Record, prices: PriceList) -> bool:
    """Whether an unpriced request shows a gap that will recur. A cut stream, or a search service, is no model's gap."""
    is_whole = record.usage_reported or record.outcome == "completed"
    return is_whole and record.route is not None and (record.vendor != LOCAL or prices.takes_a_key(record))


def _has_reset(paid: Record, plan: Sequence[Limit], now: float) -> bool:
    """Whether the limits that put a plan on extra usage are over."""
    resets = [limit.resets_at for limit in plan if limit.used_percent >= 100 and limit.resets_at]
    ahead = [reset for reset in resets if reset > paid.started_at]
    return now >= max(ahead, default=paid.started_at + EXTRA_USAGE_SECONDS)
