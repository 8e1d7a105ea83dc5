"""`gateway token`, `models`, `discover`, `explain` and `serve`."""

import json
import stat

import pytest

from tests.harness.items import WEATHER
from tests.harness.programs import eventually
from tests.harness.providers import CHAT_MODEL, CLAUDE_MODEL, QWEN, chat_provider
from tests.standins.anthropic import MODELS
from tests.standins.chat import ChatStandIn


def test_the_token_is_made_once_and_kept_private(new_gateway):
    gateway = new_gateway()

    racing = [gateway.spawn("token") for _ in range(3)]
    (printed,) = {process.communicate()[0] for process in racing}

    assert printed == f"{gateway.token}\n"
    assert len(gateway.token) >= 32
    assert stat.S_IMODE((gateway.home / "token").stat().st_mode) == 0o600


def test_models_lists_the_catalog_before_any_server_has_run(new_gateway, providers):
    finished = new_gateway({"providers": providers}).run("models")

    assert finished.returncode == 0, finished.stderr
    for model in (CHAT_MODEL, *(f"api/{model}" for model in MODELS)):
        assert model in finished.stdout


def test_discover_brings_a_new_model_to_the_running_server(new_gateway, providers, anthropic, tmp_path):
    with ChatStandIn() as chat:
        gateway = new_gateway({"providers": providers | {"local": chat_provider(chat, tmp_path)}}).start()
        chat.models = ["just-pulled"]
        anthropic.reset()

        finished = gateway.run("discover", "local")

    assert finished.returncode == 0, finished.stderr
    eventually(lambda: "local/just-pulled" in gateway.client.catalog(), "the new model")
    assert CHAT_MODEL not in gateway.client.catalog()
    assert anthropic.lookups == []


def test_discover_says_which_provider_failed(new_gateway, tmp_path):
    with ChatStandIn() as gone:
        gateway = new_gateway({"providers": {"workstation": chat_provider(gone, tmp_path)}})

    for arguments in (["discover"], ["discover", "misspelt"]):
        finished = gateway.run(*arguments)
        assert finished.returncode != 0
        assert "workstation" in finished.stdout + finished.stderr
        assert "Traceback" not in finished.stderr


def test_explain_shows_the_upstream_request_without_sending_or_revealing_anything(
    new_gateway, providers, anthropic, chat, tmp_path
):
    gateway = new_gateway({"providers": providers})
    file = tmp_path / "request.json"
    file.write_text(json.dumps({"model": CLAUDE_MODEL, "input": "Weather?", "tools": [WEATHER]}))

    as_written = gateway.run("explain", file)
    redirected = gateway.run("explain", file, "--model", CHAT_MODEL)

    assert (as_written.returncode, redirected.returncode) == (0, 0), as_written.stderr + redirected.stderr
    assert "input_schema" in as_written.stdout
    assert "cache_control" in as_written.stdout
    assert anthropic.key not in as_written.stdout
    assert QWEN in redirected.stdout
    assert "stream_options" in redirected.stdout
    assert anthropic.requests + anthropic.lookups + chat.requests + chat.lookups == []


@pytest.mark.parametrize(("content", "cause"), [(None, "request.json"), ("{broken", "JSON")])
def test_explain_names_what_is_wrong_with_its_file(new_gateway, tmp_path, content, cause):
    file = tmp_path / "request.json"
    if content:
        file.write_text(content)

    finished = new_gateway().run("explain", file)

    assert finished.returncode != 0
    assert cause in finished.stdout + finished.stderr
    assert "Traceback" not in finished.stderr


def test_serve_says_when_its_port_is_taken(new_gateway, providers, chat):
    finished = new_gateway({"providers": providers}).run("serve", env={"GATEWAY_PORT": str(chat.port)})

    assert finished.returncode != 0
    assert str(chat.port) in finished.stderr
    assert "Traceback" not in finished.stderr
