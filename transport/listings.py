"""models.json, which the server and `gateway discover` both write."""

import msgspec
from filelock import FileLock

from translate import jsontext
from translate.models import Listing, StoredListings
from transport import files
from transport.home import Home

_stored = msgspec.json.Decoder(StoredListings)


def load_listings(home: Home) -> dict[str, Listing]:
    """A damaged file counts as none, since discovery makes it again."""
    try:
        return _stored.decode(home.models_file.read_bytes()).providers
    except (OSError, *jsontext.UNREADABLE):
        return {}


def store_listing(home: Home, provider_id: str, listing: Listing | None) -> None:
    with FileLock(files.make_private_folder(home.state_folder) / "models.lock", timeout=10):
        known = load_listings(home)
        if known.get(provider_id) != listing:
            providers = {name: entry for name, entry in (known | {provider_id: listing}).items() if entry}
            files.write_atomically(home.models_file, jsontext.encode(StoredListings(1, providers)))
