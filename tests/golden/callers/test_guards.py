"""Limits and guards whose inputs are too large, or too far from text, to be kept as fixtures."""

import gzip
import json

import pytest
import zstandard

from tests.harness.items import image, png
from translate.callers import admission, guard
from translate.callers.admission import MAX_VALUES, Admission, Load
from translate.callers.responses.bodies import http_error
from translate.callers.responses.decode import decode_request
from translate.callers.responses.thread import read_thread
from translate.core import jsontext
from translate.core.failures import Code, Failure
from translate.core.models import Listing, ModelInfo
from translate.settings.config_file import parse_config
from translate.stages.route.index import ModelIndex, source_of
from translate.stages.validate.request import MAX_ENCODED_BYTES, read_image
from translate.upstreams.credentials import Access, access_by_key, credential_of
from translate.wire import sse

MIB = 1024 * 1024
COMPRESS = {"gzip": gzip.compress, "zstd": zstandard.compress}
GOOD_HEADERS = {"host": "127.0.0.1:8642", "authorization": "Bearer token"}


@pytest.mark.parametrize(
    ("path", "change", "code"),
    [
        ("/v1/models", {}, None),
        ("/v1/models", {"host": "LOCALHOST", "authorization": "bearer token"}, None),
        ("/v1/models", {"origin": "http://127.0.0.1:8642"}, None),
        ("/v1/models", {"origin": "http://127.0.0.1:3000"}, Code.FORBIDDEN),
        ("/v1/models", {"authorization": "Bearer tökén"}, Code.UNAUTHORIZED),
        ("/v1/models", {"authorization": "Basic token"}, Code.UNAUTHORIZED),
        ("/v1/models", {"authorization": "", "x-api-key": "token"}, Code.UNAUTHORIZED),
        ("/v1/messages", {"authorization": "Bearer other", "x-api-key": "token"}, None),
        ("/v1/messages/count_tokens", {"x-api-key": "other"}, None),
        ("/v1/messages", {"authorization": "", "x-api-key": "other"}, Code.UNAUTHORIZED),
        ("/v1/messages", {"x-api-key": "token", "origin": "https://site.example"}, Code.FORBIDDEN),
        ("/health", {"authorization": ""}, None),
        ("/health", {"host": "site.example"}, Code.FORBIDDEN),
    ],
    ids=str,
)
def test_who_may_call(path, change, code):
    try:
        refused = guard.check_caller("GET", path, GOOD_HEADERS | change, "token")
    except Failure as failure:
        refused = failure.code
    assert refused is code


@pytest.mark.parametrize("encoding", COMPRESS)
def test_a_compressed_body_expands_in_pieces_and_across_frames(encoding):
    frames = COMPRESS[encoding](bytes(3 * MIB)) + COMPRESS[encoding](b"end")

    pieces = list(admission.expand(frames, encoding))

    assert b"".join(pieces) == bytes(3 * MIB) + b"end"
    assert max(map(len, pieces)) <= MIB


@pytest.mark.parametrize("encoding", [*COMPRESS, "br"])
def test_a_body_that_cannot_be_expanded_is_a_plain_error_that_names_its_encoding(encoding):
    with pytest.raises(Failure, match=encoding) as raised:
        list(admission.expand(b"not compressed", encoding))
    assert raised.value.plain_http


def test_a_deeply_nested_body_is_refused():
    with pytest.raises(Failure, match="nested too deeply"):
        decode_request(b'{"model": "m", "extra": %b}' % (b"[" * 100_000 + b"]" * 100_000))


def test_a_body_of_too_many_values_is_too_large_and_for_codex_an_overflow():
    with pytest.raises(Failure) as raised:
        decode_request(b'{"model": "m", "input": [%b{}]}' % (b"{}," * (MAX_VALUES // 2)))

    for accepts_stream, expected in {False: (413, "request_too_large"), True: (400, "context_length_exceeded")}.items():
        status, _, body = http_error(raised.value, accepts_stream=accepts_stream)
        assert (status, json.loads(body)["error"]["code"]) == expected


def test_a_long_text_is_one_value():
    assert len(decode_request(b'{"model": "m", "input": "%b"}' % (b"a" * 2 * MAX_VALUES)).input) == 2 * MAX_VALUES


def test_an_image_may_fill_its_limit_and_no_more():
    largest = png().ljust(MAX_ENCODED_BYTES // 4 * 3, b"\0")

    assert len(read_image(image(largest)["image_url"], None).base64) == 8 * MIB
    with pytest.raises(Failure, match="8 MiB"):
        read_image(image(largest + b"\0")["image_url"], None)


def test_an_upstream_event_without_end_fails_but_a_long_stream_does_not(monkeypatch):
    monkeypatch.setattr(sse, "MAX_EVENT_BYTES", 100)
    splitter = sse.EventSplitter()

    assert [splitter.feed(b"data: 1\n\n") for _ in range(50)] == [[b"1"]] * 50
    with pytest.raises(Failure) as raised:
        splitter.feed(b"data: " + b"1" * 100)
    assert raised.value.code is Code.UPSTREAM_DISCONNECTED


def test_a_key_does_not_show_in_a_traceback():
    assert "secret" not in repr(Access("secret", "secret"))


@pytest.mark.parametrize("odd", ["a b", "a\r\nb", "é", "x" * 5000], ids=["space", "line break", "accent", "long"])
def test_an_id_that_no_header_can_hold_is_hashed(odd):
    thread = read_thread({}, json.dumps({"thread_id": odd}))
    assert thread.id == jsontext.digest(odd)


def test_models_discovered_at_another_address_are_not_listed():
    config = parse_config("providers.local = { type = 'chat-completions', baseUrl = 'http://127.0.0.1:1/v1' }")
    sources = source_of(config.providers["local"]), "another"
    listed = [list(ModelIndex(config, {"local": Listing(source, {"a": ModelInfo()})}).listed) for source in sources]
    assert listed == [["local/a"], []]


@pytest.mark.parametrize(
    ("load", "headers", "size", "code"),
    [
        (Load(requests=2), {}, 1, Code.GATEWAY_BUSY),
        (Load(bytes=admission.MAX_BYTES_IN_PROGRESS), {}, 1, Code.GATEWAY_BUSY),
        (Load(), {"content-length": str(64 * MIB + 1)}, 0, Code.REQUEST_TOO_LARGE),
        (Load(), {}, 64 * MIB + 1, Code.REQUEST_TOO_LARGE),
    ],
    ids=["too many requests", "too many bytes", "announced as too large", "too large"],
)
def test_a_request_over_a_limit_is_refused_and_leaves_no_load(load, headers, size, code):
    before = repr(load)
    with pytest.raises(Failure) as raised, Admission(load, 2, headers) as admitted:
        admitted.add(bytes(size))
    assert (raised.value.code, repr(load)) == (code, before)


@pytest.mark.parametrize(
    ("encoding", "sent"), [("identity", b"body"), (" GZip", gzip.compress(b"body"))], ids=["plain", "gzip"]
)
def test_an_admitted_body_is_whole_and_expanded(encoding, sent):
    with Admission(load := Load(), 1, {"content-encoding": encoding}) as admitted:
        admitted.add(sent[:2])
        admitted.add(sent[2:])
        assert (admitted.take_body(), load.requests) == (b"body", 1)
    assert load == Load()


@pytest.mark.parametrize(
    ("setting", "text", "outcome"),
    [
        ("apiKeyEnv = 'KEY'", " the-key\r\n", "the-key"),
        ("apiKeyEnv = 'KEY'", "", "There is no API key in $KEY."),
        ("apiKeyFile = 'key'", "one\ntwo", "There is more than an API key in the apiKeyFile."),
    ],
)
def test_what_passes_for_a_key(setting, text, outcome):
    provider = parse_config(f"[providers.api]\ntype = 'anthropic-api'\n{setting}").providers["api"]
    try:
        assert access_by_key(text, credential_of(provider)) == Access(outcome, outcome)
    except Failure as failure:
        assert failure.message.startswith(outcome)
