"""The proxy and certificate variables, which a server keeps from the shell that started it."""

import re
from collections.abc import Mapping

PROXIES = ("HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy")
CERTIFICATES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS")


def variables(environ: Mapping[str, str]) -> dict[str, str]:
    """Return those that are set. 127.0.0.1 is left out of NO_PROXY, because `gateway codex` adds it for Codex."""
    hosts = {host.strip() for name in ("NO_PROXY", "no_proxy") for host in environ.get(name, "").split(",")}
    values = {name: environ.get(name, "") for name in (*PROXIES, *CERTIFICATES)}
    values["NO_PROXY"] = ",".join(sorted(hosts - {"", "127.0.0.1"}))
    return {name: value for name, value in values.items() if value}


def without_secrets(environ: Mapping[str, str]) -> dict[str, str]:
    """Return the variables as they may be shown. Of a proxy, that is only the scheme, the host and the port."""
    shown = {name: _address(value) if name in PROXIES else value for name, value in variables(environ).items()}
    return {name: value.encode(errors="replace").decode() for name, value in shown.items()}


def _address(proxy: str) -> str:
    return re.sub(r"(?s)^(\w+://)?(?:.*@)?([^/?#]*).*", r"\1\2", proxy)
