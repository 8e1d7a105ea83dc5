"""What only a real socket shows: timing, silence, hanging up, and many streams at once."""

import contextlib
import select
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness.client import output_text, refusal
from tests.harness.items import PATCH, WEATHER
from tests.harness.programs import PATIENCE_SECONDS, eventually
from tests.harness.providers import CHAT_MODEL, CLAUDE_MODEL
from tests.standins.script import Call, Reply, Stall, Think


def test_text_is_sent_as_it_arrives(client, route):
    stall = Stall()
    route.standin.queue(Reply("Before", stall, " and after."))

    with client.open(route.model) as stream:
        assert "Before".startswith(stream.read_until("response.output_text.delta")["delta"])
        stall.release()
        assert stream.finish().text == "Before and after."


def test_a_plain_response_holds_what_a_stream_holds(client, route):
    calls = Call("get_weather", {"city": "Oslo"}), Call("apply_patch", "raw\n\u2028text")
    route.standin.always(Reply(Think("Hm."), "Line\u2028and\x85line.", *calls))

    streamed = client.stream(route.model, tools=[WEATHER, PATCH]).output
    plain = client.post(route.model, tools=[WEATHER, PATCH]).json()["output"]

    for output in (streamed, plain):
        assert [item["type"] for item in output] == ["reasoning", "message", "function_call", "custom_tool_call"]
        assert output_text(output) == "Line\u2028and\x85line."
        assert output[-1]["input"] == "raw\n\u2028text"


def test_the_head_waits_for_the_upstreams(client, route):
    stall = Stall()
    route.standin.queue(Reply("Late.", before_head=stall))

    with client.send(route.model, stream=True) as connection:
        stall.wait_until_reached()
        assert client.http.get("/health").is_success
        assert select.select([connection.sock], [], [], 0)[0] == []
        stall.release()
        assert b"response.completed" in connection.getresponse().read()


def test_heartbeats_fill_a_silence_before_and_after_the_upstreams_head(new_gateway, providers, anthropic):
    client = new_gateway({"heartbeatSeconds": 0.05, "providers": providers}).start().client
    before_head, midway = Stall(), Stall()
    anthropic.queue(Reply("Slow", midway, " work.", before_head=before_head))

    with client.open(CLAUDE_MODEL) as stream:
        for _ in range(3):
            stream.read_until("response.in_progress")
        before_head.release()
        stream.read_until("response.output_text.delta")
        for _ in range(3):
            stream.read_until("response.in_progress")
        midway.release()
        assert stream.finish().text == "Slow work."


def test_a_long_silence_fails_as_retryable_and_ends_the_upstream_request(new_gateway, providers, chat):
    config = {"heartbeatSeconds": 0.05, "upstreamSilenceSeconds": 0.5, "providers": providers}
    client = new_gateway(config).start().client
    chat.queue(Reply("Half", Stall()), Reply(before_head=Stall()), Reply("Half", Stall()))

    assert client.stream(CHAT_MODEL).error["code"] == "upstream_timeout"
    assert client.stream(CHAT_MODEL).error["code"] == "upstream_timeout"
    assert refusal(client.post(CHAT_MODEL)) == (504, "upstream_timeout")
    assert [request.peer_closed.wait(PATIENCE_SECONDS) for request in chat.requests] == [True] * 3


@pytest.mark.parametrize("stream", [True, False], ids=["streamed", "plain"])
@pytest.mark.parametrize("silent", ["before the head", "midway"])
def test_hanging_up_stops_a_silent_upstream(client, route, stream, silent):
    stall = Stall()
    route.standin.queue(Reply("Half", stall) if silent == "midway" else Reply(before_head=stall))

    with client.send(route.model, stream=stream):
        stall.wait_until_reached()

    # Sooner than the first heartbeat, whose failed write would also reveal the close.
    assert route.standin.requests[0].peer_closed.wait(12)


def test_64_streams_run_at_once_and_keep_their_own_answers(client, anthropic, chat):
    stall = Stall()
    for standin in (anthropic, chat):
        standin.always(lambda request: Reply("Echo ", stall, request.text.split("|")[1]))

    def ask(number):
        return client.stream((CLAUDE_MODEL, CHAT_MODEL)[number % 2], f"|{number}|").text

    with ThreadPoolExecutor(64) as pool:
        answers = pool.map(ask, range(64))
        stall.wait_until_reached(64)
        stall.release()
        assert list(answers) == [f"Echo {number}" for number in range(64)]


def test_requests_past_the_limit_are_told_when_to_retry(new_gateway, providers, chat):
    gateway = new_gateway({"maxConcurrentRequests": 2, "providers": providers}).start()
    client, stall = gateway.client, Stall()
    chat.queue(Reply("One", stall), Reply("Two", stall), "Room again.")

    with contextlib.ExitStack() as running:
        for _ in range(2):
            running.enter_context(client.open(CHAT_MODEL))
        for stream in (True, False):
            turned_away = client.post(CHAT_MODEL, stream=stream)
            assert refusal(turned_away) == (503, "gateway_busy")
            assert int(turned_away.headers["retry-after"]) > 0
        assert len(chat.requests) == 2
        assert gateway.answers()

    eventually(lambda: client.post(CHAT_MODEL).is_success, "the slots of the abandoned requests")


def test_stopping_the_server_ends_open_streams(new_gateway, providers, chat):
    gateway = new_gateway({"providers": providers}).start()
    chat.queue(Reply("Half", Stall()))

    with gateway.client.open(CHAT_MODEL) as stream:
        stream.read_until("response.output_text.delta")
        gateway.stop()
        assert chat.requests[0].peer_closed.wait(PATIENCE_SECONDS)

    assert [row["outcome"] for row in gateway.ledger()] in (["cancelled"], ["failed"])
