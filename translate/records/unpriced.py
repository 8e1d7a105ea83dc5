"""Why a request has no price, and how to give it one."""

from translate.profiles.prices import TABLE_VENDORS
from translate.profiles.vendors import LOCAL
from translate.records.accounting import Record
from translate.records.spend import PriceList

HOW_TO_PRICE = "To price a model, add this under its provider in gateway.toml, in dollars a million tokens (0 if free):"
PRICE_EXAMPLE = 'modelMetadata."MODEL".price = { input = 3, output = 15 }'


def why_unpriced(record: Record, prices: PriceList) -> str:
    if record.route is None and record.searches:
        return "The price of a search there is not known."
    if prices.amount(record) == "credits" or not (record.input_tokens or record.output_tokens):
        return "The provider did not report what was used."
    vendor = prices.vendor(record)
    if vendor == LOCAL:
        return "A server or proxy on a local address never gets a hosted model's price."
    if vendor not in TABLE_VENDORS:
        return "This provider's address does not tell whose prices apply."
    return "The price table does not have this model."
