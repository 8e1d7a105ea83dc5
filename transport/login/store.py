"""Access tokens for the ChatGPT route, refreshed without ever losing or reusing a refresh token."""

import asyncio
import time
from collections.abc import Callable

from translate.failures import Failure
from translate.login import Access, refresh
from translate.login.stored import StoredLogin
from translate.login.token_reply import TOKEN_PATH
from transport.home import Home
from transport.http import NETWORK_ERRORS, Clients
from transport.login.credentials import TOKEN_SECONDS, CredentialFile

_Refresh = asyncio.Task[Access | Failure]

# Not kept by a Login, because a refresh outlives the Login that a change of settings replaces.
_in_flight: set[_Refresh] = set()


async def finish_refreshes() -> None:
    """Call this before the clients close, so that a replacement token on its way is still saved."""
    if _in_flight:
        await asyncio.wait(_in_flight)


class Login:
    """The file is read for each request, since another process may have signed in, out or refreshed."""

    def __init__(
        self, home: Home, provider_id: str, issuer: str, clients: Clients, clock: Callable[[], float] = time.time
    ) -> None:
        self._file = CredentialFile(home, provider_id, issuer)
        self._clients = clients
        self._clock = clock
        self._refresh: _Refresh | None = None

    def is_signed_in(self) -> bool:
        login = self._file.read()
        return login is not None and login.is_usable(self._clock())

    def refresh_is_due(self) -> bool:
        return self.is_signed_in() and self.access_without_refresh() is None

    def access_without_refresh(self) -> Access | None:
        """Return None when a refresh is due."""
        now = self._clock()
        return refresh.current_access(refresh.usable(self._file.read(), now), now)

    async def access(self) -> Access:
        """Concurrent callers share one refresh, which goes on when they are cancelled."""
        if access := self.access_without_refresh():
            return access
        if self._refresh is None or self._refresh.done():
            self._refresh = asyncio.create_task(self._refresh_under_lock())
            _in_flight.add(self._refresh)
            self._refresh.add_done_callback(_in_flight.discard)
        result = await asyncio.shield(self._refresh)
        if isinstance(result, Failure):
            raise result
        return result

    async def _refresh_under_lock(self) -> Access | Failure:
        """A failure is returned, since no caller may be left to catch it."""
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
        except NETWORK_ERRORS:
            return refresh.temporarily_failed()
        outcome = refresh.settle(login, reply.status_code, reply.content, self._clock())
        self._file.write(outcome.login)
        return outcome.result
