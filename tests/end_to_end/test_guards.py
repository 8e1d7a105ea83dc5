"""Who may talk to the server, and which bodies it will read."""

import gzip
import json

import httpx
import pytest
import zstandard

from server.web import run
from tests.harness.client import output_text, refusal
from tests.harness.providers import CHAT_MODEL

MIB = 1024 * 1024
BODY = json.dumps({"model": CHAT_MODEL, "input": "Packed words."}).encode()
COMPRESS = {"gzip": lambda data: gzip.compress(data, 1), "zstd": zstandard.compress}
GUARDED = [
    ("POST", "/v1/responses"),
    ("GET", "/v1/models"),
    ("GET", "/gateway/status"),
    ("GET", "/elsewhere"),
    ("POST", "/health"),
]


def test_the_socket_is_bound_to_loopback_alone():
    with run._listen(0) as listener:
        assert listener.getsockname()[0] == "127.0.0.1"


@pytest.mark.parametrize(("method", "path"), GUARDED)
def test_everything_but_health_needs_the_token(gateway, chat, method, path):
    wrong = [None, "Bearer", "Bearer wrong", f"Bearer {gateway.token}x", f"Basic {gateway.token}", b"Bearer \xff"]
    with httpx.Client(base_url=gateway.origin, trust_env=False, verify=False) as stranger:
        for authorization in wrong:
            headers = {"accept": "text/event-stream"} | ({"authorization": authorization} if authorization else {})
            assert refusal(stranger.request(method, path, content=BODY, headers=headers)) == (401, "unauthorized")
        assert stranger.get("/health").status_code == 200
    assert chat.requests == []


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "site.example"},
        {"host": "localhost.site.example"},
        {"origin": "https://site.example"},
        {"origin": "http://127.0.0.1.site.example"},
        {"origin": "null"},
    ],
    ids=str,
)
def test_a_foreign_host_or_origin_is_refused_even_with_the_token(client, chat, headers):
    assert refusal(client.post(CHAT_MODEL, headers=headers)) == (403, "forbidden")
    assert refusal(client.http.get("/v1/models", headers=headers)) == (403, "forbidden")
    assert chat.requests == []


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1", "[::1]"])
def test_every_name_of_loopback_is_a_good_host(gateway, client, host):
    assert client.http.get("/v1/models", headers={"host": f"{host}:{gateway.port}"}).status_code == 200


def test_the_callers_token_and_headers_stay_behind(gateway, client, route):
    route.standin.queue("Hello.")

    assert client.stream(route.model, headers={"cookie": "private=1"}).text == "Hello."

    sent = str(route.standin.requests[0].headers)
    assert gateway.token not in sent
    assert "private=1" not in sent


def test_a_websocket_upgrade_is_answered_with_426(client):
    upgrade = {
        "connection": "Upgrade",
        "upgrade": "websocket",
        "sec-websocket-version": "13",
        "sec-websocket-key": "MDEyMzQ1Njc4OWFiY2RlZg==",
    }
    assert client.http.get("/v1/responses", headers=upgrade).status_code == 426


def test_codex_falls_back_from_websockets_without_a_retry(new_codex, gateway, chat):
    chat.queue("Over HTTP.")

    run = new_codex(gateway, provider={"supports_websockets": True}).exec(CHAT_MODEL, "Hello.")

    assert run.answer == "Over HTTP."
    assert [event for event in run.events if event["type"] == "error"] == []


@pytest.mark.parametrize("encoding", COMPRESS)
def test_a_compressed_body_is_decoded(client, chat, encoding):
    chat.queue("Unpacked.")

    reply = client.post_bytes(COMPRESS[encoding](BODY), {"content-encoding": encoding})

    assert output_text(reply.json()["output"]) == "Unpacked."
    assert "Packed words." in chat.requests[0].text


@pytest.mark.parametrize("encoding", COMPRESS)
@pytest.mark.parametrize("damage", ["not compressed", "cut short"])
def test_a_damaged_compressed_body_is_a_client_error(client, chat, encoding, damage):
    content = BODY if damage == "not compressed" else COMPRESS[encoding](BODY)[:-12]

    assert refusal(client.post_bytes(content, {"content-encoding": encoding})) == (400, "invalid_request")
    assert chat.requests == []


def test_another_encoding_is_refused_with_the_ones_that_work(client):
    reply = client.post_bytes(BODY, {"content-encoding": "br"})

    assert reply.is_client_error
    assert "gzip" in reply.json()["error"]["message"]


def test_a_body_may_fill_its_limit_and_no_more(client, chat):
    chat.queue("It fits.")

    assert output_text(client.post_bytes(BODY.ljust(64 * MIB)).json()["output"]) == "It fits."
    assert refusal(client.post_bytes(BODY.ljust(64 * MIB + 1))) == (413, "request_too_large")


def chunks_past_the_limit():
    return (b" " * MIB for _ in range(65))


OVERSIZED = {
    "declared": lambda: (b"".join(chunks_past_the_limit()), {}),
    "chunked": lambda: (chunks_past_the_limit(), {}),
    "gzip": lambda: (COMPRESS["gzip"](b" " * 65 * MIB), {"content-encoding": "gzip"}),
    "zstd": lambda: (COMPRESS["zstd"](b" " * 65 * MIB), {"content-encoding": "zstd"}),
}


@pytest.mark.parametrize("form", OVERSIZED)
@pytest.mark.parametrize(
    ("accept", "expected"),
    [("application/json", (413, "request_too_large")), ("text/event-stream", (400, "context_length_exceeded"))],
    ids=["plain", "streamed"],
)
def test_an_oversized_body_is_refused_so_that_codex_compacts(client, chat, form, accept, expected):
    content, headers = OVERSIZED[form]()
    chat.queue("Still here.")

    reply = client.post_bytes(content, {"accept": accept, **headers})

    assert refusal(reply) == expected
    assert "64 MiB" in reply.json()["error"]["message"]
    assert client.stream(CHAT_MODEL).text == "Still here."
