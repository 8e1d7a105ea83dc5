"""A running server's copy of models.json, which commands also write to."""

import asyncio

from translate.core.models import Listing
from transport.host import files
from transport.host.home import Home
from transport.host.log import log
from transport.storage.listings import load_listings, store_listing


class WatchedListings:
    """Each provider's listing: those in the file, and those that could not be written to it."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._stamp = files.stamp(home.models_file)
        self._on_disk = load_listings(home)
        self.by_provider = dict(self._on_disk)

    def has_changed(self) -> bool:
        return files.stamp(self._home.models_file) != self._stamp

    def reload(self) -> list[str]:
        """Take up the file, and return the providers whose models a command has discovered since the last time."""
        self._stamp = files.stamp(self._home.models_file)
        before, self._on_disk = self._on_disk, load_listings(self._home)
        # A sign-out removes a listing. The file as a whole is safe to delete.
        for provider_id in before.keys() - self._on_disk.keys() if self._stamp else ():
            self.by_provider.pop(provider_id, None)
        newer = {name: listing for name, listing in self._on_disk.items() if listing != self.by_provider.get(name)}
        self.by_provider.update(newer)
        return list(newer)

    def is_stored(self, provider_id: str, listing: Listing) -> bool:
        return listing == self.by_provider.get(provider_id) == self._on_disk.get(provider_id)

    async def store(self, provider_id: str, listing: Listing | None) -> None:
        """Keep a provider's listing, or with None drop it."""
        try:
            await asyncio.to_thread(store_listing, self._home, provider_id, listing)
        except OSError as error:
            log.warning("%s could not be written: %s", self._home.models_file, error.strerror)
        self.by_provider = {name: entry for name, entry in (self.by_provider | {provider_id: listing}).items() if entry}
