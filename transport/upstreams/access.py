"""The key or token for an HTTP provider, read anew for each request."""

import os

from translate.core.config import CodexSubscription, HttpProvider, KeyedProvider
from translate.core.failures import Code, Failure, UserError
from translate.upstreams.exchange import Access
from transport.host import files
from transport.host.home import Home
from transport.host.http import Clients
from transport.upstreams.login.store import Login


async def access_for(
    provider_id: str, provider: HttpProvider, home: Home, clients: Clients, *, may_refresh: bool = True
) -> Access | None:
    """Return None if a login is due for a refresh that is not allowed."""
    if not isinstance(provider, CodexSubscription):
        key = read_key(provider, home)
        return Access(key, key or "")
    login = Login(home, provider_id, provider.issuer, clients)
    return await login.access() if may_refresh else login.access_without_refresh()


def read_key(provider: KeyedProvider, home: Home) -> str | None:
    if provider.api_key_file:
        try:
            key, place = files.read_text(home.resolve(provider.api_key_file)), "the apiKeyFile"
        except UserError as error:
            raise Failure(Code.LOGIN_REQUIRED, f"The apiKeyFile cannot be read. {error}") from None
    elif provider.api_key_env:
        key, place = os.environ.get(provider.api_key_env, ""), f"${provider.api_key_env}"
    else:
        return None
    key = key.strip()
    if not key:
        advice = "Set it where the gateway starts, or store the key with `gateway add`."
        raise Failure(Code.LOGIN_REQUIRED, f"There is no API key in {place}. {advice}")
    if not (key.isascii() and key.isprintable()) or " " in key:
        raise Failure(
            Code.LOGIN_REQUIRED, f"There is more than an API key in {place}. Leave only the key, on one line."
        )
    return key
