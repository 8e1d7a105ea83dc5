"""Which proxy a request goes through, by the usual variables."""

import ipaddress
import re
from collections.abc import Mapping
from urllib.parse import urlsplit

_WITH_PORT = re.compile(r"(\[.*\]|[^:]*):([0-9]{1,5})")


def proxy_for(url: str, proxies: Mapping[str, str]) -> str | None:
    """Return the proxy's URL, or None for a direct request. A loopback server is always reached directly.

    `proxies` has the values of the `*_PROXY` variables, under the keys `http`, `https`, `all` and `no`.
    """
    parts = urlsplit(url)
    host, port = (parts.hostname or "").rstrip("."), parts.port or (443 if parts.scheme == "https" else 80)
    exempt = ["localhost", "127.0.0.0/8", "::1", *proxies.get("no", "").lower().replace(",", " ").split()]
    if any(_covers(entry, host, port) for entry in exempt):
        return None
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy


def _covers(entry: str, host: str, port: int) -> bool:
    """Return whether an entry of NO_PROXY names this host. A name is never resolved to match an address."""
    if with_port := _WITH_PORT.fullmatch(entry):
        return int(with_port[2]) == port and _covers(with_port[1], host, port)
    try:
        return ipaddress.ip_address(host) in ipaddress.ip_network(entry.strip("[]"), strict=False)
    except ValueError:
        return entry == "*" or f".{host}".endswith("." + entry.removeprefix("*").strip("."))
