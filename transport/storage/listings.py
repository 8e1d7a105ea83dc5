"""Reads and writes models.json, which the server and `gateway discover` share."""

from msgspec.structs import replace

from translate.core.config import Provider
from translate.core.models import Listing, StoredListings
from translate.core.turn import Target
from translate.stages.route.index import source_of
from transport.host import state_files
from transport.host.home import Home


def load_listings(home: Home) -> dict[str, Listing]:
    """Return the stored listings by provider. A damaged file counts as empty, since discovery makes it again."""
    stored = state_files.load(home.models_file, StoredListings)
    return stored.providers if stored else {}


def store_listing(home: Home, provider_id: str, listing: Listing | None) -> None:
    with state_files.locked(home.models_lock):
        known = load_listings(home)
        if known.get(provider_id) != listing:
            providers = {name: entry for name, entry in (known | {provider_id: listing}).items() if entry}
            state_files.store(home.models_file, StoredListings(1, providers))


def stored_windows(home: Home, provider_id: str, provider: Provider) -> dict[str, int | None]:
    """Return the stored context window of each of a provider's models."""
    listing = load_listings(home).get(provider_id)
    models = listing.models if listing and listing.source == source_of(provider) else {}
    return {model: info.context_window for model, info in models.items()}


def store_window(home: Home, target: Target, window: int) -> None:
    """Store the context window that one of a listed model's answers has reported."""
    listing = load_listings(home).get(target.provider_id)
    if listing and (info := listing.models.get(target.model)):
        models = listing.models | {target.model: replace(info, context_window=window)}
        store_listing(home, target.provider_id, replace(listing, models=models))
