"""Headers, query, keys from a command and certificates, between a running gateway and its upstream."""

import datetime
import ipaddress
import json
import ssl
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.harness.providers import CLAUDE_MODEL, anthropic_provider
from tests.standins.anthropic import AnthropicStandIn
from tests.standins.script import Fail, Reply, Think, Trouble

# It prints hush-1, then hush-2, and so on.
NEXT_KEY = """
import sys
with open(sys.argv[1], "a") as runs:
    runs.write("x")
    runs.flush()
    print(f"hush-{runs.tell()}")
    print("hush on stderr", file=sys.stderr)
"""


class AnyKeyStandIn(AnthropicStandIn):
    """Takes every key, and keeps the query and the headers of each listing."""

    def reset(self):
        super().reset()
        self.listings = []

    def check(self, request):
        super().check(type(request)(**vars(request) | {"headers": request.headers | {"x-api-key": self.key}}))

    def lookup(self, path, query, headers):
        self.listings.append((query, headers))
        return super().lookup(path, query, headers | {"x-api-key": self.key})


@pytest.fixture
def upstream():
    with AnyKeyStandIn() as standin:
        yield standin
    assert standin.refusals == []


def with_command(upstream, command):
    return {"providers": {"api": {"type": "anthropic-api", "baseUrl": upstream.base_url, "apiKeyCommand": command}}}


def test_a_key_from_a_command_is_kept_until_it_is_refused(new_gateway, upstream, tmp_path):
    runs = tmp_path / "runs; $HOME"
    gateway = new_gateway(with_command(upstream, [sys.executable, "-c", NEXT_KEY, str(runs)])).start()
    client, refused = gateway.client, Fail(Trouble.BAD_KEY)
    upstream.queue(Reply(Think("Hm."), "One."), refused)
    upstream.always("Fine.")
    hello = {"role": "user", "content": "Hello"}
    history = [hello, *client.stream(CLAUDE_MODEL, [hello]).output, hello]

    assert client.stream(CLAUDE_MODEL, history).error["code"] == "upstream_unavailable"
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(lambda _: client.stream(CLAUDE_MODEL, history).text, range(3))) == ["Fine."] * 3
    assert upstream.requests[-1].body["messages"][1]["content"][0]["type"] == "thinking"

    upstream.queue(refused, refused)
    errors = [client.stream(CLAUDE_MODEL).error["type"] for _ in range(2)]
    assert errors == ["upstream_unavailable", "login_required"]
    assert client.stream(CLAUDE_MODEL).text == "Fine."
    keys = [request.headers["x-api-key"] for request in upstream.requests]
    assert keys == [*["hush-1"] * 2, *["hush-2"] * 4, "hush-3", "hush-4"]
    assert b"hush" not in gateway.everything_written().replace((gateway.home / "gateway.toml").read_bytes(), b"")


def test_a_command_that_fails_is_final_and_its_output_is_not_shown(new_gateway, upstream):
    gateway = new_gateway(with_command(upstream, [sys.executable, "-c", "print('hush'); exit('hush')"])).start()

    error = gateway.client.stream(CLAUDE_MODEL).error

    assert error["type"] == "login_required"
    assert "apiKeyCommand" in error["message"]
    assert "hush" not in error["message"] + gateway.log()
    assert upstream.requests == []


def test_headers_and_query_reach_the_upstream_and_nothing_else(new_gateway, upstream, tmp_path):
    settings = {"headers": {"User-Agent": "hush-agent"}, "query": {"team": "hush &=é+"}, "authStyle": "bearer"}
    gateway = new_gateway({"providers": {"api": anthropic_provider(upstream, tmp_path, **settings)}}).start()
    settings_file, request = gateway.home / "gateway.toml", tmp_path / "request.json"
    settings_file.chmod(0o644)
    request.write_text(json.dumps({"model": CLAUDE_MODEL, "input": "Hello"}))
    upstream.queue(Fail(Trouble.REJECTED))

    error = gateway.client.stream(CLAUDE_MODEL).error
    explained, doctor = gateway.run("explain", request).stdout, gateway.run("doctor").stdout

    query, listing_headers = upstream.listings[0]
    assert query["team"] == "hush &=é+"
    for headers in (listing_headers, upstream.requests[0].headers):
        assert (headers["user-agent"], headers["authorization"]) == ("hush-agent", f"Bearer {upstream.key}")
        assert "x-api-key" not in headers
    assert f"POST {upstream.base_url}/messages" in explained
    assert f"Other users can read {settings_file}" in doctor
    assert "hush" not in f"{error}{explained}{doctor}{gateway.status()}"
    assert b"hush" not in gateway.everything_written().replace(settings_file.read_bytes(), b"")


@pytest.mark.parametrize(
    ("trusted_file", "problem"), [(None, "not trusted"), ("missing.pem", "is missing"), ("server.pem", None)]
)
def test_a_certificate_is_trusted_only_through_a_store(new_gateway, upstream, tmp_path, trusted_file, problem):
    serve_with_tls(upstream, tmp_path / "server.pem")
    upstream.always("Fine.")
    env = {"SSL_CERT_FILE": str(tmp_path / trusted_file)} if trusted_file else {}
    gateway = new_gateway({"providers": {"api": anthropic_provider(upstream, tmp_path)}}, env=env).start()

    stream = gateway.client.stream(CLAUDE_MODEL)

    if problem is None:
        assert stream.text == "Fine."
    else:
        assert stream.error["code"] == "invalid_prompt"
        for text in (stream.error["message"], gateway.log()):
            assert problem in text
            assert "SSL_CERT_FILE" in text


def serve_with_tls(standin, file):
    """Make a stand-in speak HTTPS, with a new self-signed certificate that is kept in `file` with its key."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string("CN=stand-in"), datetime.timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number(), now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]), critical=False)
        .add_extension(x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    file.write_bytes(certificate.public_bytes(pem) + private)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(file)
    standin._server.socket = context.wrap_socket(standin._server.socket, server_side=True)
    standin.origin = standin.origin.replace("http:", "https:")
