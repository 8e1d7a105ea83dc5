"""The ledger and telemetry: one record for each request, and never any content."""

import contextlib
import sqlite3
import uuid

import pytest

from tests.harness.items import WEATHER, result_of, user
from tests.harness.programs import eventually
from tests.harness.providers import CHAT_MODEL, CLAUDE_MODEL
from tests.standins.script import Call, Fail, HttpError, Raw, Reply, Stall, Stop, StreamError, Think, Trouble

SECRET = "private-words"


@pytest.fixture
def thread_id():
    return str(uuid.uuid4())


def test_a_completed_request_is_recorded_with_the_usage_that_the_caller_saw(gateway, client, route, thread_id):
    route.standin.always("Hello.")
    long_enough_to_cache = "Be brief. " * 500
    client.stream(route.model, instructions=long_enough_to_cache)

    stream = client.stream(route.model, instructions=long_enough_to_cache, headers={"thread-id": thread_id})

    served, reported = route.standin.requests[-1].usage, stream.response["usage"]
    assert reported["input_tokens"] == served.input_tokens
    assert reported["input_tokens_details"]["cached_tokens"] == served.cached_tokens > 0
    assert reported["output_tokens"] == served.output_tokens
    row = gateway.ledger_row(thread_id=thread_id)
    assert (row["provider"], row["model"]) == tuple(route.model.split("/", 1))
    assert (row["outcome"], row["error_code"]) == ("completed", None)
    assert {name: row[name] for name in vars(served)} == vars(served)


def test_every_outcome_leaves_one_row_and_one_event(new_gateway, providers, anthropic):
    gateway = new_gateway({"providers": providers}).start()
    client = gateway.client
    anthropic.queue("Done.", Fail(Trouble.THROTTLE), Reply("Half", Stall()))

    # Codex hangs up as soon as it has read the terminal event.
    with client.open(CLAUDE_MODEL) as stream:
        stream.read_until("response.completed")
    client.stream(CLAUDE_MODEL)
    client.stream("nowhere/model")
    with client.open(CLAUDE_MODEL) as stream:
        stream.read_until("response.output_text.delta")
    cancelled = gateway.ledger_row(outcome="cancelled")
    gateway.stop()

    assert [(row["outcome"], row["error_code"]) for row in gateway.ledger()] == [
        ("completed", None),
        ("failed", "rate_limit_exceeded"),
        ("failed", "model_not_found"),
        ("cancelled", None),
    ]
    assert cancelled["input_tokens"] == anthropic.requests[-1].usage.input_tokens
    events = [(record["event"], record.get("code")) for record in gateway.telemetry()]
    assert [event for event in events if event[0].startswith("request_")] == [
        ("request_completed", None),
        ("request_failed", "rate_limit_exceeded"),
        ("request_failed", "model_not_found"),
        ("request_cancelled", None),
    ]


def test_the_ledger_is_versioned_and_outlives_a_restart(new_gateway, providers, chat):
    gateway = new_gateway({"providers": providers}).start()
    chat.always("Hello.")

    gateway.client.stream(CHAT_MODEL)
    gateway.restart().client.stream(CHAT_MODEL)

    eventually(lambda: len(gateway.ledger(outcome="completed")) == 2, "both rows")
    with contextlib.closing(sqlite3.connect(gateway.home / "ledger.sqlite3")) as database:
        assert database.execute("PRAGMA user_version").fetchone()[0] >= 1


def test_no_content_key_or_upstream_prose_is_written_anywhere(new_gateway, providers, anthropic, chat):
    gateway = new_gateway({"providers": providers}).start()
    client = gateway.client
    odd_code = HttpError(400, {"type": "error", "error": {"type": SECRET, "code": SECRET, "message": SECRET}})
    failures = [
        Fail(Trouble.REJECTED, SECRET),
        Reply(SECRET, StreamError(prose=SECRET)),
        Reply(Raw(b"data: {%s\n\n" % SECRET.encode())),
        Reply(Call("get_weather", raw_arguments=SECRET), stop=Stop.OUTPUT_LIMIT),
        odd_code,
    ]

    for standin, model in ((anthropic, CLAUDE_MODEL), (chat, CHAT_MODEL)):
        standin.queue(Reply(Think(SECRET), SECRET, Call("get_weather", {"city": SECRET})), *failures)
        output = client.stream(model, SECRET, instructions=SECRET, tools=[WEATHER]).output
        history = [user(SECRET), *output, result_of(output[-1], SECRET)]
        for _ in failures:
            error = client.stream(model, history, instructions=SECRET, tools=[WEATHER]).error
            assert SECRET not in str(error).partition("The provider said: ")[0]
    client.post_bytes(b'{"input": %s' % SECRET.encode())
    client.post(CHAT_MODEL, [{"type": SECRET}])
    gateway.stop()

    assert len(gateway.ledger(outcome="failed")) >= 2 * len(failures)
    assert gateway.telemetry("request_failed")[len(failures) - 1]["upstream_code"] == "other"
    assert SECRET.encode() not in gateway.everything_written()
    assert anthropic.key.encode() not in gateway.everything_written()
    assert gateway.token not in gateway.log() + str(gateway.telemetry())


def test_broken_records_never_fail_a_request(new_gateway, providers, chat):
    gateway = new_gateway({"providers": providers})
    (gateway.home / "ledger.sqlite3").write_text("This is no database. " * 100)
    (gateway.home / "telemetry.jsonl").mkdir()
    chat.always("Served anyway.")

    client = gateway.start().client

    assert [client.stream(CHAT_MODEL).text for _ in range(2)] == ["Served anyway."] * 2
