"""The system's store of certificates, which OpenSSL reads on Linux and truststore elsewhere."""

import asyncio
import ssl

import pytest

from tests.end_to_end.test_provider_settings import serve_with_tls
from tests.standins.chat import ChatStandIn
from transport.host import http


async def status_of(url):
    clients = http.Clients()
    try:
        return (await clients.fetch("GET", url)).status_code
    finally:
        await clients.close()


@pytest.fixture
def url(tmp_path, monkeypatch):
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.delenv(name, raising=False)
    with ChatStandIn() as standin:
        serve_with_tls(standin, tmp_path / "server.pem")
        yield f"https://127.0.0.1:{standin.port}/v1/models"


def test_a_certificate_in_the_systems_store_is_trusted_without_any_variable(url, tmp_path, monkeypatch):
    store = tmp_path / "server.pem"
    monkeypatch.setattr(http.platform, "system", lambda: "Linux")
    monkeypatch.setattr(ssl.SSLContext, "load_default_certs", lambda context, *_: context.load_verify_locations(store))

    assert asyncio.run(status_of(url)) == 200


def test_through_truststore_a_certificate_is_refused_until_ssl_cert_file_has_it(url, tmp_path, monkeypatch):
    import truststore  # noqa: F401  It picks its backend on import, which must see the real system.

    monkeypatch.setattr(http.platform, "system", lambda: "Darwin")
    with pytest.raises(http.NETWORK_ERRORS) as refused:
        asyncio.run(status_of(url))
    assert "is not trusted" in str(http.obstacle("p", refused.value))

    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "server.pem"))
    assert asyncio.run(status_of(url)) == 200
