"""gateway.toml, its mistakes, and what is offered without it."""

import pytest

from tests.harness.client import refusal
from tests.harness.programs import eventually
from tests.harness.providers import CHAT_MODEL, CLAUDE_MODEL, QWEN
from tests.standins.anthropic import OPUS
from tests.standins.chat import DIALECTS, WINDOW, ChatStandIn
from tests.standins.script import Reply, Stall

LOCAL = '[providers.local]\ntype = "chat-completions"\n'

# The file, and what the complaint must hold: the key, then the fix.
MISTAKES = {
    "not TOML": ("port = 1\n[providers\n", ["line 2"]),
    "wrong type": ('port = "high"', ["port", "whole number"]),
    "misspelt key": (LOCAL + 'baseURL = "unused"', ["baseURL", "baseUrl"]),
    "missing key": (LOCAL, ["providers.local", "baseUrl"]),
    "unknown provider type": ('[providers.api]\ntype = "anthropic"', ["providers.api", "anthropic-api"]),
}


@pytest.mark.parametrize("kind", MISTAKES)
def test_a_mistake_names_the_file_the_key_and_the_fix(new_gateway, kind):
    text, expected = MISTAKES[kind]
    gateway = new_gateway(text)

    finished = gateway.run("serve")

    assert finished.returncode != 0
    assert "Traceback" not in finished.stderr
    for words in ("gateway.toml", *expected):
        assert words in finished.stderr


def test_an_edit_applies_to_the_next_request_and_spares_running_ones(new_gateway, providers, anthropic, chat):
    gateway = new_gateway({"providers": {"local": providers["local"]}}).start()
    client, stall = gateway.client, Stall()
    chat.queue(Reply("Begun", stall, " and ended."))
    anthropic.queue("Added.")

    with client.open(CHAT_MODEL) as running:
        gateway.configure({"providers": {"api": providers["api"]}})

        assert client.stream(CLAUDE_MODEL).text == "Added."
        assert refusal(client.post(CHAT_MODEL))[1] == "model_not_found"
        stall.release()
        assert running.finish().text == "Begun and ended."
    eventually(lambda: CLAUDE_MODEL in client.catalog(), "discovery of the added provider")
    assert CHAT_MODEL not in client.catalog()


def test_a_bad_edit_leaves_the_last_good_configuration_serving(new_gateway, providers, chat):
    gateway = new_gateway({"providers": providers}).start()
    chat.always("Served.")

    for text, _ in MISTAKES.values():
        gateway.configure(text)
        assert gateway.client.stream(CHAT_MODEL).text == "Served."
    assert "baseURL" in gateway.log()

    gateway.configure({"aliases": {"mended": CHAT_MODEL}, "providers": providers})
    assert gateway.client.stream("mended").text == "Served."


def test_a_missing_key_is_named_and_spares_the_other_providers(new_gateway, providers, anthropic, chat):
    api = {"type": "anthropic-api", "baseUrl": anthropic.base_url, "apiKeyEnv": "UNSET_KEY"}
    client = new_gateway({"providers": providers | {"api": api}}).start().client
    chat.queue("Served.")

    error = client.stream(CLAUDE_MODEL).error

    assert (error["type"], error["code"]) == ("login_required", "invalid_prompt")
    assert "UNSET_KEY" in error["message"]
    assert anthropic.requests == []
    assert client.stream(CHAT_MODEL).text == "Served."


def test_without_a_file_keys_and_local_servers_are_offered(new_gateway, anthropic, chat):
    with ChatStandIn("ollama") as ollama:
        env = {
            "ANTHROPIC_API_KEY": anthropic.key,
            "ANTHROPIC_BASE_URL": anthropic.origin,
            "GATEWAY_LOCAL_PORTS": f"ollama={ollama.port},vllm={chat.port}",
        }
        client = new_gateway(env=env).start().client
        found = {f"anthropic/{OPUS}": anthropic, f"vllm/{QWEN}": chat, f"ollama/{DIALECTS['ollama'].model}": ollama}

        for model, standin in found.items():
            standin.queue("Found.")
            assert client.catalog()[model]["context_window"] >= WINDOW
            assert client.stream(model).text == "Found."


def test_a_configured_provider_turns_detection_off(new_gateway, providers, anthropic):
    env = {"ANTHROPIC_API_KEY": anthropic.key, "ANTHROPIC_BASE_URL": anthropic.origin}
    client = new_gateway({"providers": {"local": providers["local"]}}, env=env).start().client

    assert refusal(client.post(f"anthropic/{OPUS}"))[1] == "model_not_found"
    assert anthropic.lookups == []


def test_a_system_proxy_does_not_capture_a_local_upstream(new_gateway, providers, chat):
    with ChatStandIn() as proxy:
        client = new_gateway({"providers": providers}, env={"HTTP_PROXY": proxy.origin}).start().client
        chat.queue("Direct.")

        assert client.stream(CHAT_MODEL).text == "Direct."
        assert proxy.lookups + proxy.requests == []
