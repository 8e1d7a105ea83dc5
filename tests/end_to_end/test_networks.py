"""A running gateway behind proxies and portals, and before servers that answer in odd bytes."""

import json
import re
import socketserver
import threading

import pytest

from tests.harness.chatgpt import signed_in
from tests.standins.issuer import Issuer


class Canned(socketserver.StreamRequestHandler):
    def handle(self):
        head = b"".join(iter(lambda: self.rfile.readline().rstrip(b"\r\n"), b""))
        length = re.search(rb"content-length: (\d+)", head, re.IGNORECASE)
        self.rfile.read(int(length[1]) if length else 0)
        self.wfile.write(self.server.reply)


@pytest.fixture
def canned():
    """A server that gives every request the same bytes."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Canned) as server:
        server.address, server.reply = f"127.0.0.1:{server.server_address[1]}", reply(b"404 Not Found")
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()


def reply(status, body=b""):
    return b"HTTP/1.1 %s\r\nconnection: close\r\ncontent-length: %d\r\n\r\n%s" % (status, len(body), body)


def providers_at(url):
    return {"providers": {"p": {"type": "chat-completions", "baseUrl": url}}}


def test_each_answer_of_a_proxy_is_named(new_gateway, canned):
    gateway = new_gateway(providers_at("https://models.invalid/v1"), env={"HTTPS_PROXY": canned.address}).start()

    for status, words, code in [
        (b"407 No", "user name and password", "invalid_prompt"),
        (b"403 No", "The proxy refused", "invalid_prompt"),
        (b"511 No", "captive portal", "invalid_prompt"),
        (b"502 No", "The proxy could not reach", "upstream_unavailable"),
    ]:
        canned.reply = reply(status)
        error = gateway.client.stream("p/model").error
        assert (words in error["message"], error["code"]) == (True, code), error


def test_a_socks_proxy_is_named_without_its_password(new_gateway, canned):
    env = {"ALL_PROXY": f"socks5://me:hush@{canned.address}"}
    gateway = new_gateway(providers_at("https://models.invalid/v1"), env=env).start()

    error = gateway.client.stream("p/model").error

    assert ("SOCKS" in error["message"], error["code"]) == (True, "invalid_prompt")
    assert b"hush" not in gateway.everything_written()


def test_latin_1_in_a_head_is_read_past(new_gateway, canned):
    canned.reply = reply(b"503 Surcharg\xe9\r\nx-request-id: caf\xe9\r\nretry-after: \xb2\r\nserver: \xff")
    gateway = new_gateway(providers_at(f"http://{canned.address}/v1")).start()

    assert gateway.client.stream("p/model").error["code"] == "upstream_unavailable"
    assert "Traceback" not in gateway.log()


def test_a_listed_id_that_is_not_text_costs_only_its_own_row(new_gateway, canned):
    names = ["two\nlines", "half\ud83d", "sound"]
    rows = [{"id": name, "slug": name, "name": name, "model": name, "display_name": name} for name in names]
    rows = [row | {"visibility": "list", "supported_in_api": True} for row in rows]
    canned.reply = reply(b"200 OK", json.dumps({"data": rows, "models": rows}).encode())
    common = {"baseUrl": f"http://{canned.address}/v1", "apiKeyEnv": "KEY"}
    providers = {kind: {"type": kind, **common} for kind in ("anthropic-api", "responses-api", "chat-completions")}
    for dialect in ("ollama", "vllm", "openrouter"):
        providers[dialect] = {"type": "chat-completions", "dialect": dialect, **common}
    with Issuer() as issuer:
        providers["chatgpt"] = {"type": "codex-subscription", "baseUrl": common["baseUrl"], "issuer": issuer.url}
        gateway = signed_in(new_gateway({"providers": providers}, env={"KEY": "dummy"}), issuer).start()

        listed = gateway.client.http.get("/v1/models").raise_for_status().json()["data"]

    assert {row["id"] for row in listed} == {f"{provider}/sound" for provider in providers}
    assert "Traceback" not in gateway.log()


def test_a_proxy_before_the_search_service_is_named(new_gateway, canned):
    search = {"type": "searxng", "baseUrl": "https://search.invalid"}
    config = providers_at(f"http://{canned.address}/v1") | {"search": search}
    gateway = new_gateway(config, env={"HTTPS_PROXY": canned.address}).start()
    call = {"model": "p/model", "commands": {"search_query": [{"q": "otters"}]}}

    for status, words in [(b"407 No", "user name and password"), (b"403 No", "The proxy refused")]:
        canned.reply = reply(status)
        assert words in gateway.client.http.post("/v1/alpha/search", json=call).json()["output"]

    gateway.configure(config | {"search": search | {"baseUrl": f"http://{canned.address}"}})
    canned.reply = reply(b"511 No")
    assert "captive portal" in gateway.client.http.post("/v1/alpha/search", json=call).json()["output"]
