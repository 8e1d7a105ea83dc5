"""Access tokens for the ChatGPT route, refreshed without ever losing or reusing a refresh token."""

import asyncio
import time
from collections.abc import Callable
from pathlib import Path

from translate.core.failures import Failure
from translate.upstreams.credentials import Access
from translate.upstreams.login import refresh
from translate.upstreams.login.stored import StoredLogin
from translate.upstreams.login.token_reply import TOKEN_PATH
from transport.host.home import Home
from transport.host.http import NETWORK_ERRORS, Clients, obstacle
from transport.upstreams.login.credentials import TOKEN_SECONDS, CredentialFile

# The latest refresh for each credential file and issuer. It outlives the request that started it.
_refreshes: dict[tuple[Path, str], asyncio.Task[Access | Failure]] = {}


async def finish_refreshes() -> None:
    """Wait for running refreshes. Call this before the clients close, so that a new token on its way is saved."""
    if in_flight := [task for task in _refreshes.values() if not task.done()]:
        await asyncio.wait(in_flight)


class Login:
    """Supplies a provider's access token, and refreshes it when that is due.

    The file is read for each request, since another process may have signed in, signed out or refreshed.
    """

    def __init__(
        self, home: Home, provider_id: str, issuer: str, clients: Clients, clock: Callable[[], float] = time.time
    ) -> None:
        self._file = CredentialFile(home, provider_id, issuer)
        self._provider_id = provider_id
        self._clients = clients
        self._clock = clock

    def access_without_refresh(self) -> Access | None:
        """Return the stored access token, or None when a refresh is due."""
        now = self._clock()
        return refresh.current_access(refresh.usable(self._file.read(), now), now)

    async def access(self) -> Access:
        """Return an access token, refreshing it first if need be.

        Concurrent requests share one refresh and its outcome, and the refresh goes on when they are cancelled.
        """
        if access := self.access_without_refresh():
            return access
        key = self._file.path, self._file.issuer
        if key not in _refreshes or _refreshes[key].done():
            _refreshes[key] = asyncio.create_task(self._refresh_under_lock())
        result = await asyncio.shield(_refreshes[key])
        if isinstance(result, Failure):
            raise result
        return result

    async def _refresh_under_lock(self) -> Access | Failure:
        """Refresh the login unless another process has. A Failure is returned, as nobody may be left to catch it."""
        try:
            async with self._file.locked():
                now = self._clock()
                login = refresh.usable(self._file.read(), now)
                return refresh.current_access(login, now) or await self._spend_refresh_token(login)
        except Failure as failure:
            return failure
        except TimeoutError:
            return refresh.temporarily_failed()
        except OSError:
            return refresh.cannot_store()

    async def _spend_refresh_token(self, login: StoredLogin) -> Access | Failure:
        self._file.write(login)  # A full or read-only disk must show before the token is spent.
        url, form = login.issuer + TOKEN_PATH, refresh.refresh_form(login)
        try:
            reply = await self._clients.fetch("POST", url, form=form, seconds=TOKEN_SECONDS)
        except NETWORK_ERRORS as error:
            return obstacle(self._provider_id, error) or refresh.temporarily_failed()
        outcome = refresh.read_outcome(login, reply.status_code, reply.content, self._clock())
        self._file.write(outcome.login)
        return outcome.result
