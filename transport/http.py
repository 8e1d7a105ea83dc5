"""HTTP clients: httpx's interface over aiohttp, which costs half the CPU for each streamed token."""

import asyncio
import ipaddress
import urllib.request
from collections.abc import Mapping
from urllib.parse import urlsplit

import aiohttp
import httpx
from httpx_aiohttp import AiohttpTransport

NETWORK_ERRORS = (httpx.HTTPError, aiohttp.ClientError, OSError)
"""aiohttp's own errors escape the adapter when a response is malformed. OSError includes TimeoutError."""

USER_AGENT = "responses-gateway"
CONNECT_SECONDS = 30


class Clients:
    """One client for each way out: direct, or through a proxy."""

    def __init__(self) -> None:
        self._by_proxy: dict[str | None, httpx.AsyncClient] = {}
        self._by_url: dict[str, httpx.AsyncClient] = {}

    def for_url(self, url: str) -> httpx.AsyncClient:
        if url not in self._by_url:
            proxy = _proxy_for(url)
            if proxy not in self._by_proxy:
                self._by_proxy[proxy] = _new_client(proxy)
            self._by_url[url] = self._by_proxy[proxy]
        return self._by_url[url]

    async def fetch(
        self,
        method: str,
        url: str,
        *,
        headers: Mapping[str, str] | None = None,
        form: Mapping[str, str] | None = None,
        seconds: float = 30,
    ) -> httpx.Response:
        """Make a small request. The adapter can hang past its own timeouts, so the deadline is kept here."""
        async with asyncio.timeout(seconds):
            return await self.for_url(url).request(method, url, headers=headers, data=form)

    async def close(self) -> None:
        for client in self._by_proxy.values():
            await client.aclose()


def _proxy_for(url: str) -> str | None:
    """The usual variables apply, except that a local server is always reached directly."""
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


def _new_client(proxy: str | None) -> httpx.AsyncClient:
    transport = AiohttpTransport(
        limits=httpx.Limits(max_connections=None, keepalive_expiry=4),  # Local servers drop idle ones at 5 s.
        proxy=httpx.Proxy(proxy) if proxy else None,
    )
    return httpx.AsyncClient(
        transport=transport,
        timeout=httpx.Timeout(None, connect=CONNECT_SECONDS),
        headers={"user-agent": USER_AGENT, "accept-encoding": "identity"},
        trust_env=False,
    )


def never_connected(error: BaseException) -> bool:
    """The adapter also raises ConnectError when the upstream hangs up after it has the request."""
    return isinstance(error.__cause__, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError)
