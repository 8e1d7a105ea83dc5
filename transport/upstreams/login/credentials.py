"""One provider's credential file, which several gateway processes may share."""

import contextlib
from collections.abc import AsyncIterator

from translate.upstreams.login.stored import StoredLogin, encode_login, parse_login
from transport.host import files
from transport.host.home import Home

TOKEN_SECONDS = 60
"""How long to wait for a token reply. It is long, because giving up loses the refresh token in the reply."""

_LOCK_SECONDS = TOKEN_SECONDS + 10


class CredentialFile:
    """Reads, writes and locks the file that stores a provider's login."""

    def __init__(self, home: Home, provider_id: str, issuer: str) -> None:
        self.path = home.logins / f"{provider_id}.json"
        self.issuer = issuer

    def read(self) -> StoredLogin | None:
        try:
            return parse_login(self.path.read_bytes(), self.issuer)
        except OSError:
            return None

    def write(self, login: StoredLogin) -> None:
        """Replace the stored login. Call this only inside `locked`."""
        files.write_atomically(self.path, encode_login(login))

    @contextlib.asynccontextmanager
    async def locked(self) -> AsyncIterator[None]:
        """Lock the file against other processes, or raise OSError if that fails."""
        from filelock import AsyncFileLock  # It is slow to import, and most servers never refresh a login.

        files.make_private_folder(self.path.parent)
        async with AsyncFileLock(self.path.with_suffix(".lock"), _LOCK_SECONDS, mode=0o600, run_in_executor=False):
            yield
