"""The Vercel AI SDK's Responses provider, in a tool loop."""

import json
import shutil
import subprocess
import uuid

import pytest

from tests.harness.programs import PATIENCE_SECONDS, REPOSITORY, clean_environment, eventually, pinned_cli
from tests.harness.providers import CHAT_MODEL
from tests.standins.script import Call, Fail, Reply, Think, Trouble

SCRIPT = REPOSITORY / "tests" / "harness" / "vercel_sdk.mjs"
ASKS = Reply(Think("Look it up."), "One moment.", Call("get_weather", {"city": "Oslo"}))


@pytest.fixture(params=[False, True], ids=["whole", "streamed"])
def run_sdk(request, gateway, tmp_path):
    pinned_cli("codex")  # The SDK has no command to look for, and is installed together with the CLIs.

    def run(model, headers=None, **options):
        address = {"baseURL": f"{gateway.origin}/v1", "apiKey": gateway.token, "headers": headers or {}}
        settings = json.dumps(address | {"model": model, "streams": request.param, "options": options})
        command, env = [shutil.which("node"), SCRIPT, settings], clean_environment(tmp_path, "")
        finished = subprocess.run(command, env=env, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
        assert finished.returncode == 0, finished.stderr
        return json.loads(finished.stdout)

    return run


def test_a_tool_loop_keeps_its_reasoning(run_sdk, route):
    route.standin.queue(ASKS, Reply(Think("That is mild."), "Mild."))

    run = run_sdk(route.model, store=False)

    assert run["errors"] == []
    assert run["steps"] == [
        {"text": "One moment.", "reasoning": "Look it up.", "finish": "tool-calls"},
        {"text": "Mild.", "reasoning": "That is mild.", "finish": "stop"},
    ]
    for sent_back in ("Look it up.", "One moment.", "degrees"):
        assert sent_back in route.standin.requests[1].text


def test_a_session_header_names_the_thread(run_sdk, gateway, chat):
    chat.queue("Mild.")
    session = str(uuid.uuid4())

    run_sdk(CHAT_MODEL, {"x-session-id": session}, store=False)

    eventually(lambda: session in [row.get("thread_id") for row in gateway.telemetry()], "the thread's record")


def test_a_reference_to_a_stored_item_names_the_option_to_set(run_sdk, chat):
    chat.queue(ASKS)

    (error,) = run_sdk(CHAT_MODEL)["errors"]

    assert "`store: false`" in error
    assert len(chat.requests) == 1


def test_a_final_failure_is_shown_and_not_repeated(run_sdk, chat):
    chat.always(Fail(Trouble.NO_CREDIT))

    errors = run_sdk(CHAT_MODEL, store=False)["errors"]

    assert errors and "billing settings" in errors[0]
    assert len(chat.requests) == 1
