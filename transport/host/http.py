"""HTTP clients: httpx's interface over aiohttp, which costs half the CPU for each streamed token."""

import os
import platform
import ssl
import urllib.request
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, suppress
from urllib.parse import urlsplit

import aiohttp
import certifi
import httpx
from httpx_aiohttp import AiohttpTransport

from translate.core.failures import Failure
from translate.stages.classify import network
from translate.upstreams.proxies import proxy_for
from transport.host.connections import KEEP_PLAIN_SECONDS, KEEP_TLS_SECONDS, Connector
from transport.host.deadlines import waking_timeout

NETWORK_ERRORS = (httpx.HTTPError, aiohttp.ClientError, OSError)
"""What a failed request can raise.

aiohttp's own errors escape the adapter when a response is malformed. OSError includes TimeoutError.
"""

CONNECT_SECONDS = 30
SLICE_BYTES = 256 * 1024
MAX_FETCH_BYTES = 32 * 1024 * 1024

_HEADERS = {"user-agent": "responses-gateway", "accept-encoding": "identity"}
_EXTENSIONS = {"timeout": {"connect": CONNECT_SECONDS}}


class UnreadableCertificatesError(OSError):
    """SSL_CERT_FILE names a file that is missing, or is not PEM."""


class UnusableAddressError(OSError):
    """A URL has a host that nothing can connect to, such as 127.0.0.01."""


class UnusableProxyError(OSError):
    """The proxy for a request is not an HTTP proxy."""

    def __init__(self, proxy: str) -> None:
        super().__init__()  # The address may hold a password, so it stays out of the error's text.
        self.proxy = proxy


class Clients:
    """Sends HTTP requests. Direct requests and each proxy have their own connection pools, with and without TLS.

    It does not use `httpx.AsyncClient`, whose cookies and redirects are unwanted and cost time on each request.
    A POST is never sent twice: aiohttp repeats only idempotent methods when a kept connection fails.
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
        max_bytes: int = MAX_FETCH_BYTES,
    ) -> httpx.Response:
        """Make a small request. The adapter can hang past its own timeouts, so the deadline is kept here."""
        address, transport = self._way_to(url)
        request = httpx.Request(method, address, headers={**_HEADERS, **(headers or {})}, data=form, content=content)
        body = bytearray()
        async with waking_timeout(seconds), aclosing(await transport.handle_async_request(request)) as response:
            async for chunk in response.aiter_bytes():
                body += chunk
                if len(body) > max_bytes:
                    raise httpx.ReadError("the response is too large")
        response.headers.pop("content-encoding", None)  # The body is already expanded.
        return httpx.Response(response.status_code, headers=response.headers, content=bytes(body))

    async def close(self) -> None:
        for transport in self._pools.values():
            await transport.aclose()

    def _way_to(self, url: str) -> tuple[httpx.URL, AiohttpTransport]:
        if url not in self._by_url:
            address, proxy = _parsed(url), _proxy_for(url)
            uses_tls = "https" in (urlsplit(url).scheme, (proxy or "").partition(":")[0].lower())
            if (proxy, uses_tls) not in self._pools:
                self._pools[proxy, uses_tls] = _new_transport(proxy, uses_tls=uses_tls)
            self._by_url[url] = address, self._pools[proxy, uses_tls]
        return self._by_url[url]


async def _slices(body: bytes) -> AsyncIterator[bytes]:
    """Yield a body in pieces, because httpx would keep a whole one alive until the next garbage collection."""
    for start in range(0, len(body), SLICE_BYTES):
        yield body[start : start + SLICE_BYTES]


def _parsed(url: str) -> httpx.URL:
    """Parse a URL, and try at once each step that would refuse its host later."""
    try:
        address = httpx.URL(url)
        _ = address.host, address.raw_host.decode().encode("idna"), urlsplit(url).port
    except (ValueError, httpx.InvalidURL):
        raise UnusableAddressError from None
    return address


def _proxy_for(url: str) -> str | None:
    """Return the proxy for a URL. On macOS the system's settings name it, and its exceptions, if no variable does."""
    proxy = proxy_for(url, urllib.request.getproxies())
    return None if proxy is None or urllib.request.proxy_bypass(urlsplit(url).hostname or "") else proxy


def _http_proxy(proxy: str) -> httpx.Proxy:
    with suppress(UnusableAddressError):
        if (address := _parsed(proxy)).scheme in ("http", "https") and address.host:
            return httpx.Proxy(address)
    raise UnusableProxyError(proxy)


def _new_transport(proxy: str | None, *, uses_tls: bool) -> AiohttpTransport:
    through = _http_proxy(proxy) if proxy else None
    context = _trusting_context() if uses_tls else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    session = aiohttp.ClientSession(
        connector=Connector(context, keep_seconds=KEEP_TLS_SECONDS if uses_tls else KEEP_PLAIN_SECONDS),
        cookie_jar=aiohttp.DummyCookieJar(),
        middlewares=(_without_reason,),
    )
    return AiohttpTransport(client=session, proxy=through, verify=context)


async def _without_reason(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """Drop a response's reason phrase. Nothing reads it, and the adapter fails on one that is not UTF-8."""
    response = await send(request)
    response.reason = None
    return response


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


def obstacle(provider_id: str, error: BaseException) -> Failure | None:
    """Return the failure that names what stood between us and a provider, if the error shows that."""
    match error.__cause__ or error:
        case UnreadableCertificatesError():
            return network.untrusted(provider_id, "the file in SSL_CERT_FILE is missing or holds no certificate")
        case aiohttp.ClientConnectorCertificateError(certificate_error=cause):
            problem = str(getattr(cause, "verify_message", "it failed the check"))
            return network.untrusted(provider_id, problem.rstrip("."))
        case UnusableAddressError() | aiohttp.InvalidURL():
            return network.unusable_address(provider_id)
        case UnusableProxyError(proxy=proxy):
            return network.unusable_proxy(proxy)
        case aiohttp.ClientHttpProxyError(status=status):
            return network.tunnel_refused(provider_id, status)
        case aiohttp.ClientProxyConnectionError():
            return network.proxy_unreachable()
        case _:
            return None


def never_connected(error: BaseException) -> bool:
    """Return whether a request failed before it could reach the upstream.

    The error's type does not tell, as the adapter also raises ConnectError when the upstream hangs up after it has the
    request.
    """
    connecting = aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError
    return isinstance(error, httpx.ProxyError) or isinstance(error.__cause__, connecting)
