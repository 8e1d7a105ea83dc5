"""The key or token for an HTTP provider, read anew for each request."""

import os

from translate.core.config import HttpProvider
from translate.core.failures import Code, Failure
from translate.core.user_error import UserError
from translate.upstreams.credentials import (
    Access,
    Key,
    KeyCommand,
    KeyVariable,
    PlanLogin,
    access_by_key,
    credential_of,
)
from transport.host import files
from transport.host.home import Home
from transport.host.http import Clients
from transport.upstreams.login.store import Login


async def access_for(
    provider_id: str, provider: HttpProvider, home: Home, clients: Clients, *, may_refresh: bool = True
) -> Access | None:
    """Return a provider's key or token, or None if its login needs a refresh and `may_refresh` is false."""
    credential = credential_of(provider)
    if not isinstance(credential, PlanLogin):
        return read_key(credential, home)
    login = Login(home, provider_id, credential.issuer, clients)
    return await login.access() if may_refresh else login.access_without_refresh()


def read_key(key: Key | None, home: Home) -> Access:
    """Read a key from its file or variable. A command gives only its account here, as `CommandKey` runs it."""
    if key is None:
        return Access()
    if isinstance(key, KeyCommand):
        return Access(None, key.account)
    if isinstance(key, KeyVariable):
        return access_by_key(os.environ.get(key.name, ""), key)
    try:
        return access_by_key(files.read_text(home.resolve(key.path)), key)
    except UserError as error:
        raise Failure(Code.LOGIN_REQUIRED, f"The apiKeyFile cannot be read. {error}") from None
