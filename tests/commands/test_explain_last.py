"""`gateway explain --last`, and the log's line for a failure."""

from tests.harness.programs import eventually
from tests.harness.providers import CHAT_MODEL
from tests.standins.script import HttpError


def test_the_last_failed_request_is_shown_and_reaches_no_file(new_gateway, providers, chat):
    gateway = new_gateway({"providers": providers})
    assert "not running" in gateway.run("explain", "--last").stderr
    assert "No request has failed" in gateway.start().run("explain", "--last").stdout
    chat.queue(HttpError(400, b'{"error": {"message": "odd-prose"}}', {"x-request-id": "req_42"}), "Fine.")

    gateway.client.stream(CHAT_MODEL, "first-prompt")
    gateway.client.stream(CHAT_MODEL, "second-prompt")
    shown = gateway.run("explain", "--last").stdout

    assert "first-prompt" in shown and "second-prompt" not in shown and "/chat/completions" in shown
    log = gateway.home / "server.log"
    eventually(lambda: "upstream_rejected, HTTP 400, request id req_42" in log.read_text(), "the log's line")
    stored = b"".join(file.read_bytes() for file in gateway.home.rglob("*") if file.is_file())
    assert b"first-prompt" not in stored and b"odd-prose" not in stored


def test_a_missing_file_argument_is_a_usage_error(new_gateway):
    finished = new_gateway().run("explain")

    assert (finished.returncode, finished.stdout) == (2, "")
    assert "FILE" in finished.stderr
