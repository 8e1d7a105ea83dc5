"""Signing in to a ChatGPT account and out of it."""

import asyncio
import contextlib
import enum
import secrets
import time
import uuid
from collections.abc import AsyncIterator, Callable

from translate.core.user_error import UserError
from translate.upstreams.login import identity, sign_in
from translate.upstreams.login.sign_in import Attempt, Callback
from translate.upstreams.login.stored import StoredLogin
from transport.host import files
from transport.host.home import Home
from transport.host.http import Clients
from transport.upstreams.login import callback
from transport.upstreams.login.credentials import CredentialFile
from transport.upstreams.login.issuer import Issuer, signed_payload

BROWSER_MINUTES = 15


class SignOut(enum.Enum):
    """The outcome of signing out."""

    NOT_SIGNED_IN = enum.auto()
    REVOKED = enum.auto()
    UNCONFIRMED = enum.auto()


class Account:
    """Signs one provider in to a ChatGPT account through the browser, and out again."""

    def __init__(self, home: Home, provider_id: str, issuer: str, clients: Clients) -> None:
        self._file = CredentialFile(home, provider_id, issuer)
        self._issuer = Issuer(issuer, clients)
        # The host id is kept apart from the credentials, which a user may copy to another machine.
        self._host_id_file = home.host_id_file

    async def sign_in(self, show_url: Callable[[str], None], report_stranger: Callable[[], None]) -> StoredLogin:
        """Sign in through the browser, and save the login.

        The issuer's keys are fetched first, so that an outage shows before the user has gone through the browser.
        """
        endpoints = await self._issuer.endpoints()
        key_set = await self._issuer.page(endpoints.jwks_uri)
        attempt, answer = await self._ask_in_browser(show_url, report_stranger)
        if attempt.previous is None:
            # Saved now, so that a failed exchange does not register a second client.
            await self._save(StoredLogin(issuer=attempt.issuer, client_id=answer.client_id))
        tokens = await self._issuer.exchange(attempt, answer)
        subject = identity.verified_subject(
            signed_payload(tokens.id_token, key_set),
            issuer=endpoints.issuer,
            client_id=answer.client_id,
            nonce=attempt.nonce,
            now=time.time(),
        )
        login = sign_in.new_login(attempt, answer, tokens, subject)
        await self._save(login)
        return login

    async def sign_out(self, *, forget: bool) -> SignOut:
        """Delete the tokens, and ask the issuer to revoke them.

        With `forget`, the client registration is deleted too. It is what ties the provider to one account.
        """
        async with self._locked():
            login = self._file.read()
            if forget:
                self._file.path.unlink(missing_ok=True)
            elif login:
                self._file.write(login.signed_out())
        if login is None or login == login.signed_out():
            return SignOut.NOT_SIGNED_IN
        is_revoked = login.refresh_token is not None and await self._issuer.revoke(login)
        return SignOut.REVOKED if is_revoked else SignOut.UNCONFIRMED

    async def _ask_in_browser(
        self, show_url: Callable[[str], None], report_stranger: Callable[[], None]
    ) -> tuple[Attempt, Callback]:
        addresses: asyncio.Queue[str] = asyncio.Queue()

        def offer(url: str) -> bool:
            if not sign_in.belongs_to(attempt, url):
                report_stranger()
                return False
            addresses.put_nowait(url)
            return True

        async with callback.listen(offer) as port:
            attempt = self._new_attempt(port)
            show_url(sign_in.authorization_url(attempt))
            callback.watch_stdin(offer)
            try:
                url = await asyncio.wait_for(addresses.get(), BROWSER_MINUTES * 60)
            except TimeoutError:
                raise UserError(f"The sign-in was not finished within {BROWSER_MINUTES} minutes. Try again.") from None
        return attempt, sign_in.read_callback(attempt, url)

    def _new_attempt(self, port: int) -> Attempt:
        return Attempt(
            issuer=self._file.issuer,
            host_id=files.read_or_create(self._host_id_file, uuid.uuid4().urn),
            port=port,
            state=secrets.token_urlsafe(32),
            nonce=secrets.token_urlsafe(32),
            verifier=secrets.token_urlsafe(32),
            previous=self._file.read(),
        )

    async def _save(self, login: StoredLogin) -> None:
        async with self._locked():
            self._file.write(login)

    @contextlib.asynccontextmanager
    async def _locked(self) -> AsyncIterator[None]:
        try:
            async with self._file.locked():
                yield
        except OSError as error:
            raise UserError(f"{self._file.path}: {error.strerror or 'another process holds it'}.") from None
