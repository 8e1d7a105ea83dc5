"""The failures that come from the way to a provider: a proxy, a captive portal, a certificate or an address.

Most are final, because a retry seconds later meets the same obstacle and only delays the message.
"""

from translate.core.failures import Code, Failure
from translate.core.quoting import quoted

_RESTART = "and restart the gateway"
_PORTAL = "If this network has a sign-in page (a captive portal), sign in with a browser. Otherwise check the baseUrl."


def by_status(status: int | None) -> Failure | None:
    """Return the failure for a status that no provider's API gives."""
    if status == 407:
        advice = f"Write them in HTTPS_PROXY or HTTP_PROXY as http://user:password@host:port, {_RESTART}."
        return _blocked(f"The proxy asks for a valid user name and password (407). {advice}")
    if status == 511:
        return _blocked("This network has a sign-in page (a captive portal, 511). Sign in with a browser, then retry.")
    if status and 300 <= status < 400:
        return Failure(
            Code.UPSTREAM_REJECTED, f"The answer is a redirect ({status}), which is never followed. {_PORTAL}"
        )
    return None


def is_web_page(start: bytes) -> bool:
    """Return whether a body is markup. Its content type does not tell, as some servers label a stream as HTML."""
    return start.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"<")


def web_page() -> Failure:
    return Failure(Code.UPSTREAM_REJECTED, f"The answer is a web page, not the provider's API. {_PORTAL}")


def tunnel_refused(provider_id: str, status: int) -> Failure:
    """Return the failure for a proxy's answer to CONNECT."""
    if failure := by_status(status):
        return failure
    if status >= 500 or status in (408, 429):
        message = f"The proxy could not reach the provider {quoted(provider_id)} ({status}); retry shortly."
        return Failure(Code.UPSTREAM_UNAVAILABLE, message)
    advice = f"Have its host allowed there, or add it to NO_PROXY {_RESTART}."
    return _blocked(f"The proxy refused a connection to the provider {quoted(provider_id)} ({status}). {advice}")


def proxy_unreachable() -> Failure:
    message = "The proxy could not be reached. Check the network or VPN, and HTTPS_PROXY, HTTP_PROXY and ALL_PROXY."
    return Failure(Code.UPSTREAM_UNAVAILABLE, message)


def unusable_proxy(proxy: str) -> Failure:
    """Return the failure for a proxy setting that cannot be used. It may hold a password, so it is not shown."""
    problem = "a SOCKS proxy, which is not supported" if proxy.lower().startswith("socks") else "no valid proxy address"
    advice = f"Set HTTPS_PROXY to an http:// proxy, or add the provider's host to NO_PROXY, {_RESTART}."
    return _blocked(f"HTTPS_PROXY, HTTP_PROXY or ALL_PROXY names {problem}. {advice}")


def unusable_address(provider_id: str) -> Failure:
    return _blocked(f"The address of the provider {quoted(provider_id)} has no valid host. Check its baseUrl.")


def untrusted(provider_id: str, problem: str) -> Failure:
    return _blocked(
        f"The certificate of the provider {quoted(provider_id)} is not trusted: {problem}. Check its baseUrl. If a "
        f"company or a proxy issued it, set SSL_CERT_FILE to a PEM file with the issuer's certificate, {_RESTART}. "
        "If this network has a sign-in page, sign in with a browser first."
    )


def _blocked(message: str) -> Failure:
    return Failure(Code.NETWORK_BLOCKED, message)
