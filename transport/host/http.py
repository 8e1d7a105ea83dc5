"""HTTP clients: httpx's interface over aiohttp, which costs half the CPU for each streamed token."""

import asyncio
import ipaddress
import os
import platform
import ssl
import urllib.request
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing
from urllib.parse import urlsplit

import aiohttp
import certifi
import httpx
from httpx_aiohttp import AiohttpTransport

NETWORK_ERRORS = (httpx.HTTPError, aiohttp.ClientError, OSError)
"""What a failed request can raise.

aiohttp's own errors escape the adapter when a response is malformed. OSError includes TimeoutError.
"""

CONNECT_SECONDS = 30
SLICE_BYTES = 256 * 1024

_HEADERS = {"user-agent": "responses-gateway", "accept-encoding": "identity"}
_EXTENSIONS = {"timeout": {"connect": CONNECT_SECONDS}}


class UnreadableCertificatesError(OSError):
    """SSL_CERT_FILE names a file that is missing, or is not PEM."""


class Clients:
    """Sends HTTP requests. Direct requests and each proxy have their own connection pools, with and without TLS.

    It does not use `httpx.AsyncClient`, whose cookies and redirects are unwanted and cost time on each request.
    """

    def __init__(self) -> None:
        self._pools: dict[tuple[str | None, bool], AiohttpTransport] = {}
        self._by_url: dict[str, tuple[httpx.URL, AiohttpTransport]] = {}

    async def post(self, url: str, headers: Mapping[str, str], body: bytes) -> httpx.Response:
        """Send a POST, and return once the response's head has come. The rest is left to be read and closed."""
        address, transport = self._way_to(url)
        headers = {**_HEADERS, **headers, "content-length": str(len(body))}
        content = body if len(body) <= SLICE_BYTES else _slices(body)
        request = httpx.Request("POST", address, headers=headers, content=content, extensions=_EXTENSIONS)
        return await transport.handle_async_request(request)

    async def fetch(
        self,
        method: str,
        url: str,
        *,
        headers: Mapping[str, str] | None = None,
        form: Mapping[str, str] | None = None,
        content: bytes | None = None,
        seconds: float = 30,
    ) -> httpx.Response:
        """Make a small request. The adapter can hang past its own timeouts, so the deadline is kept here."""
        address, transport = self._way_to(url)
        request = httpx.Request(method, address, headers={**_HEADERS, **(headers or {})}, data=form, content=content)
        async with asyncio.timeout(seconds), aclosing(await transport.handle_async_request(request)) as response:
            await response.aread()
        return response

    async def close(self) -> None:
        for transport in self._pools.values():
            await transport.aclose()

    def _way_to(self, url: str) -> tuple[httpx.URL, AiohttpTransport]:
        if url not in self._by_url:
            proxy = _proxy_for(url)
            uses_tls = "https" in (urlsplit(url).scheme, (proxy or "").partition(":")[0].lower())
            if (proxy, uses_tls) not in self._pools:
                self._pools[proxy, uses_tls] = _new_transport(proxy, uses_tls=uses_tls)
            self._by_url[url] = httpx.URL(url), self._pools[proxy, uses_tls]
        return self._by_url[url]


async def _slices(body: bytes) -> AsyncIterator[bytes]:
    """Yield a body in pieces, because httpx would keep a whole one alive until the next garbage collection."""
    for start in range(0, len(body), SLICE_BYTES):
        yield body[start : start + SLICE_BYTES]


def _proxy_for(url: str) -> str | None:
    """Return the proxy that the usual variables name for a URL. A loopback server is always reached directly."""
    parts = urlsplit(url)
    host = parts.hostname or ""
    if _is_loopback(host) or urllib.request.proxy_bypass(host):
        return None
    proxies = urllib.request.getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _new_transport(proxy: str | None, *, uses_tls: bool) -> AiohttpTransport:
    try:
        through = httpx.Proxy(proxy) if proxy else None
    except (ValueError, httpx.InvalidURL):  # Such as the `socks://` that some desktops set.
        raise httpx.ProxyError("unusable proxy") from None
    return AiohttpTransport(
        limits=httpx.Limits(max_connections=None, keepalive_expiry=4),  # Local servers drop idle ones after 5 s.
        proxy=through,
        verify=_trusting_context() if uses_tls else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
    )


def _trusting_context() -> ssl.SSLContext:
    """Trust the system's store, and also SSL_CERT_FILE and SSL_CERT_DIR, or Mozilla's list if neither is set."""
    context = _system_context()
    file, folder = os.environ.get("SSL_CERT_FILE") or None, os.environ.get("SSL_CERT_DIR") or None
    try:
        context.load_verify_locations(file if file or folder else certifi.where(), folder)
    except OSError:
        raise UnreadableCertificatesError from None
    return context


def _system_context() -> ssl.SSLContext:
    """Return a context that trusts the system's store.

    On Linux, OpenSSL reads that store itself. There truststore would read it again for each new connection, which
    stalls every stream for about 25 ms.
    """
    if platform.system() == "Linux":
        return ssl.create_default_context()
    import truststore  # Local servers do without it.

    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def certificate_problem(error: BaseException) -> str | None:
    """Return why a server's certificate was not trusted, or None if the request failed for another reason."""
    if isinstance(error, UnreadableCertificatesError):
        return "the file in SSL_CERT_FILE is missing or holds no certificate"
    if isinstance(error.__cause__, aiohttp.ClientConnectorCertificateError):
        return str(getattr(error.__cause__.certificate_error, "verify_message", "it failed the check")).rstrip(".")
    return None


def never_connected(error: BaseException) -> bool:
    """Return whether a request failed before it could reach the upstream.

    The error's type does not tell, as the adapter also raises ConnectError when the upstream hangs up after it has the
    request.
    """
    connecting = aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError
    return isinstance(error, httpx.ProxyError) or isinstance(error.__cause__, connecting)
