"""What a request cost, in one of three amounts that are never added together."""

from collections.abc import Callable, Mapping
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from translate.core.config import KeyedProvider, Price, Provider
from translate.profiles.hosts import service_of
from translate.profiles.prices import CREDIT_ROUTES, PLAN_ROUTES, Rate, Rates, is_plan_address, own_rate
from translate.records import search
from translate.records.accounting import Record

Amount = Literal["billed", "list_price", "credits"]
"""Dollars that are charged; a plan's use in dollars at list price, which is no charge; and Copilot's credits."""

PriceTable = Callable[[str, str], Rates | None]
"""Gives the rates for a vendor and a model."""

MILLION = 1_000_000


class Charge(Struct, frozen=True):
    """A price, and the amount that it counts towards."""

    amount: Amount
    value: float | None  # None means unpriced: something was spent, and how much is not known.


class PriceList(Struct, frozen=True):
    """Prices requests by their reported cost, then by the user's own price, then by the table."""

    providers: Mapping[str, Provider]
    table: PriceTable

    def charge(self, record: Record, size: int | None = None) -> Charge:
        """Return what a request cost. If the record sums several, `size` is the input of one of them."""
        amount = self.amount(record)
        reported = record.credits if amount == "credits" else record.dollars
        if reported is not None:
            return Charge(amount, reported)
        if not (record.input_tokens or record.output_tokens or record.searches):
            return Charge(amount, None if _may_have_spent(record) else 0.0)
        rate = None if amount == "credits" else self.rate(record, size)
        if rate is None or not (record.input_tokens or record.output_tokens or rate.search is not None):
            return Charge(amount, None)
        return Charge(amount, cost(record, rate))

    def miss_charge(self, record: Record) -> Charge:
        """Return how much less a request would have cost if its missed tokens had been read from the cache."""
        amount, rate = self.amount(record), self.rate(record)
        if not record.missed_tokens:
            return Charge(amount, 0.0)
        reported = record.credits if amount == "credits" else record.dollars
        if rate is None or (amount == "credits" and reported is None):
            return Charge(amount, None)
        # Taken as a share, so that it also holds for a reported cost and for credits.
        listed = cost(record, rate)
        wasted_share = 1 - cost(as_cache_hit(record), rate) / listed if listed else 0
        return Charge(amount, (listed if reported is None else reported) * max(wasted_share, 0))

    def amount(self, record: Record) -> Amount:
        if record.route in CREDIT_ROUTES or (record.credits is not None and record.route is None):
            return "credits"
        provider = self._provider(record)
        has_flat_fee = isinstance(provider, KeyedProvider) and is_plan_address(f"{provider.base_url}/")
        is_plan = record.route in PLAN_ROUTES or (has_flat_fee and self.vendor(record) == _vendor_of(provider))
        return "list_price" if is_plan and not record.extra_usage else "billed"

    def rate(self, record: Record, size: int | None = None) -> Rate | None:
        rates, size = self.table_rates(record), record.input_tokens if size is None else size
        listed = rates.at(record.started_at, size, record.tier) if rates else None
        price = self._own_price(record)
        return own_rate(price, listed.search if listed else None) if price else listed

    def table_rates(self, record: Record) -> Rates | None:
        """Return the table's rates for the model that answered. A local or unknown server has none."""
        vendor = self.vendor(record)
        found = (self.table(vendor, model) for model in (record.served_model, record.model) if vendor and model)
        return next(filter(None, found), None)

    def vendor(self, record: Record) -> str | None:
        # A row of the ledger's first version names none, so the provider's present address has to tell.
        return _vendor_of(self._provider(record)) if record.vendor is None else record.vendor

    def takes_a_key(self, record: Record) -> bool:
        """Whether the provider is sent a key. On a local address, that suggests a proxy to a service that bills."""
        provider = self._provider(record)
        return isinstance(provider, KeyedProvider) and bool(
            provider.api_key_env or provider.api_key_file or provider.api_key_command
        )

    def _provider(self, record: Record) -> Provider | None:
        """Return the settings of the record's provider, unless its id has since been given to another route."""
        provider = self.providers.get(record.provider or "")
        return provider if provider and record.route in (None, provider.route) else None

    def _own_price(self, record: Record) -> Price | None:
        provider = self._provider(record)
        stated = provider.model_metadata if provider else {}
        prices = (stated[model].price for model in (record.model, record.served_model) if model and model in stated)
        return next(filter(None, prices), None)


def cost(record: Record, rate: Rate) -> float:
    """Return the dollars for a record's tokens and searches at one rate."""
    plain, short_writes, long_writes = uncached_input(record)
    tokens = (
        plain * rate.input
        + record.cached_tokens * rate.cache_read
        + short_writes * rate.cache_write
        + long_writes * rate.cache_write_1h
        + record.output_tokens * rate.output
    )
    return tokens / MILLION + record.searches * (rate.search or 0)


def uncached_input(record: Record) -> tuple[int, int, int]:
    """Split the input that was not read from a cache: plain, written for five minutes, and written for an hour.

    Some providers report more writes than there was input, so each part is bounded by the whole.
    """
    uncached = max(record.input_tokens - record.cached_tokens, 0)
    writes = min(record.cache_write_tokens, uncached)
    long_writes = min(record.cache_write_1h_tokens, writes)
    return uncached - writes, writes - long_writes, long_writes


def as_cache_hit(record: Record) -> Record:
    """Return the record as it would be without its miss. The missed tokens start the prompt, so writes go first."""
    plain, short_writes, long_writes = uncached_input(record)
    missed = min(record.missed_tokens, plain + short_writes + long_writes)
    return replace(
        record,
        cached_tokens=record.cached_tokens + missed,
        cache_write_tokens=max(short_writes + long_writes - missed, 0),
        cache_write_1h_tokens=max(long_writes - missed, 0),
    )


def _may_have_spent(record: Record) -> bool:
    """Whether a request with no counts reached a model, as when its stream was cut before the usage came."""
    is_for_model = record.provider is not None and not (record.kind == search.KIND and record.route is None)
    return is_for_model and record.outcome != "failed" and not record.usage_reported


def _vendor_of(provider: Provider | None) -> str | None:
    return service_of(provider) if isinstance(provider, KeyedProvider) else None
