"""OpenID Connect's checks on the issuer's description of itself and on an ID token's claims."""

import msgspec
from msgspec import Struct

from translate.core import jsontext
from translate.core.user_error import UserError

DISCOVERY_PATH = "/.well-known/openid-configuration"
CLOCK_SKEW_SECONDS = 60


class Endpoints(Struct, frozen=True):
    """The issuer's description of itself."""

    issuer: str
    jwks_uri: str
    revocation_endpoint: str | None = None


class Claims(Struct, frozen=True):
    """The claims of an ID token that are checked."""

    iss: str
    aud: str | list[str]
    sub: str
    iat: float
    exp: float
    azp: str | None = None
    nonce: str | None = None


def read_endpoints(body: bytes, issuer: str) -> Endpoints:
    try:
        endpoints = msgspec.json.decode(body, type=Endpoints)
    except jsontext.UNREADABLE:
        raise UserError(f"{issuer} does not describe itself as an issuer. Check the provider's `issuer`.") from None
    origin = "/".join(issuer.split("/")[:3])
    urls = filter(None, [endpoints.jwks_uri, endpoints.revocation_endpoint])
    if endpoints.issuer.rstrip("/") != issuer or not all(url.startswith(f"{origin}/") for url in urls):
        raise UserError(f"{issuer} names another server as its own. Check the provider's `issuer`.")
    return endpoints


def verified_subject(payload: bytes, *, issuer: str, client_id: str, nonce: str, now: float) -> str:
    """Check an ID token's claims and return its subject. The signature of `payload` must be verified already."""
    try:
        claims = msgspec.json.decode(payload, type=Claims)
    except jsontext.UNREADABLE:
        raise bad_id_token("claims are incomplete") from None
    audience = [claims.aud] if isinstance(claims.aud, str) else claims.aud
    is_current = claims.iat - CLOCK_SKEW_SECONDS <= now < claims.exp
    faults = {
        "issuer is wrong": claims.iss != issuer,
        "audience is wrong": client_id not in audience or claims.azp not in (None, client_id),
        "nonce is wrong": claims.nonce != nonce,
        "dates do not fit this machine's clock": not is_current,
        "subject is empty": not claims.sub,
    }
    for fault, is_found in faults.items():
        if is_found:
            raise bad_id_token(fault)
    return claims.sub


def bad_id_token(fault: str) -> UserError:
    return UserError(f"The sign-in cannot be trusted: the ID token's {fault}. Its tokens were not saved; try again.")
