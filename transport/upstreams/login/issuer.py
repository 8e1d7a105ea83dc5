"""The calls to the issuer that signing in and out need."""

import time

import httpx

from translate.core import jsontext
from translate.core.user_error import UserError
from translate.upstreams.login import identity, sign_in
from translate.upstreams.login.identity import Endpoints
from translate.upstreams.login.stored import StoredLogin
from translate.upstreams.login.token_reply import TOKEN_PATH
from transport.host.http import NETWORK_ERRORS, Clients, obstacle


class Issuer:
    """A client for the OAuth server that issues ChatGPT logins."""

    def __init__(self, url: str, clients: Clients) -> None:
        self._url = url
        self._clients = clients

    async def endpoints(self) -> Endpoints:
        return identity.read_endpoints(await self.page(self._url + identity.DISCOVERY_PATH), self._url)

    async def page(self, url: str) -> bytes:
        reply = await self._fetch("GET", url)
        if not reply.is_success:
            raise UserError(f"{self._url} answered with status {reply.status_code}. Try again shortly.")
        return reply.content

    async def exchange(self, attempt: sign_in.Attempt, callback: sign_in.Callback) -> sign_in.Tokens:
        reply = await self._fetch("POST", self._url + TOKEN_PATH, sign_in.exchange_form(attempt, callback))
        return sign_in.read_exchange(reply.status_code, reply.content, time.time())

    async def revoke(self, login: StoredLogin) -> bool:
        """Ask the issuer to revoke a login, and return whether it confirmed that."""
        try:
            url = (await self.endpoints()).revocation_endpoint
            return url is not None and (await self._fetch("POST", url, sign_in.revocation_form(login))).is_success
        except UserError:
            return False

    async def _fetch(self, method: str, url: str, form: dict[str, str] | None = None) -> httpx.Response:
        try:
            return await self._clients.fetch(method, url, form=form)
        except NETWORK_ERRORS as error:
            if failure := obstacle(self._url, error):
                raise UserError(failure.message) from None
            raise UserError(f"{self._url} could not be reached. Check the network and proxy, and try again.") from None


def signed_payload(id_token: str, key_set: bytes) -> bytes:
    """Verify an ID token's signature against the issuer's keys, and return its payload."""
    # Imported here: it loads the cryptography library, which nothing else needs.
    from joserfc import jwk, jws
    from joserfc.errors import JoseError

    try:
        keys = jwk.KeySet.import_key_set({"keys": (jsontext.parse_object(key_set) or {})["keys"]})
        registry = jws.JWSRegistry(algorithms=["RS256"], strict_check_header=False)
        return jws.deserialize_compact(id_token, keys, registry=registry).payload
    except (JoseError, KeyError, TypeError, ValueError):
        raise identity.bad_id_token("signature does not match the issuer's keys") from None
