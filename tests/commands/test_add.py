"""`gateway add`: a provider is tried first, and stored only if it works."""

import os
import stat
import tomllib
from pathlib import Path

import pytest

from tests.harness.gateway import COMMAND
from tests.harness.programs import free_port
from tests.harness.providers import QWEN
from tests.harness.terminal import ENTER, Terminal
from tests.standins.base import require
from tests.standins.chat import ChatStandIn
from tests.standins.script import Trouble
from translate.commands import adding
from translate.profiles.hosts import service_at
from translate.profiles.known_models import shipped_models
from translate.settings.config_file import parse_config
from translate.settings.in_force import in_force
from translate.settings.presets import PRESETS


def stored(shell):
    return tomllib.loads(shell.home.config_file.read_text(encoding="utf-8-sig"))


def test_a_typed_key_is_not_echoed_and_is_stored_privately(new_gateway, anthropic):
    gateway = new_gateway()

    with Terminal([*COMMAND, "add", "anthropic", "--url", anthropic.origin], gateway.env, gateway.folder) as terminal:
        terminal.wait_for("API key for anthropic:")
        terminal.press(anthropic.key + ENTER)
        terminal.wait_for("gateway codex -m anthropic/claude-")
        assert anthropic.key.encode() not in terminal._drawn

    key_file = gateway.home / "keys" / "anthropic"
    assert (key_file.read_text(), stat.S_IMODE(key_file.stat().st_mode)) == (f"{anthropic.key}\n", 0o600)
    assert anthropic.key not in (gateway.home / "gateway.toml").read_text()
    assert anthropic.requests == []


def test_a_wrong_key_is_not_stored_and_never_replaces_a_good_one(shell, anthropic):
    first = "add", "anthropic", "--url", anthropic.origin
    assert "refused the API key" in shell(*first, stdin="wrong\n").complaint
    assert not shell.home.config_file.exists()

    shell(*first, stdin=f"\ufeff{anthropic.key}\r\n").succeeded()
    assert "Nothing was saved" in shell("add", "anthropic", stdin="wrong\n").complaint

    assert {file.name: file.read_text() for file in shell.home.keys.iterdir()} == {"anthropic": f"{anthropic.key}\n"}
    anthropic.refusals.clear()


def test_a_key_moves_from_the_environment_to_a_file(shell, anthropic):
    os.environ.update(ANTHROPIC_API_KEY=anthropic.key, ANTHROPIC_BASE_URL=anthropic.origin)
    shell("add", "anthropic", "--key-env", "ANTHROPIC_API_KEY").succeeded()
    assert stored(shell)["providers"]["anthropic"]["apiKeyEnv"] == "ANTHROPIC_API_KEY"

    shell("add", "anthropic").succeeded()

    table = {"type": "anthropic-api", "baseUrl": anthropic.origin, "apiKeyFile": "keys/anthropic"}
    assert stored(shell)["providers"] == {"anthropic": table}


def test_the_file_keeps_its_text_and_detection_goes_on(shell, chat):
    shell.home.config_file.write_bytes(b"\xef\xbb\xbf# Mine.\r\nport = 9000 # odd\r\n")

    shell("add", chat.origin, "--model", "a.b/c").succeeded()

    assert shell.home.config_file.read_bytes().startswith(b"\xef\xbb\xbf# Mine.\r\nport = 9000 # odd\r\ndetect = true")
    listed = shell("models").succeeded().stdout
    assert f"local/{QWEN}" in listed
    assert "local/a.b/c" in listed


def test_a_server_that_is_down_is_added_only_on_request(shell):
    arguments = "add", "ollama", "--url", f"http://127.0.0.1:{free_port()}"

    assert "--no-check" in shell(*arguments).complaint
    assert "gateway discover ollama" in shell(*arguments, "--no-check").succeeded().stdout


def test_the_chatgpt_plan_leads_on_to_its_login(shell):
    assert "gateway login chatgpt" in shell("add", "chatgpt").succeeded().stdout


@pytest.mark.parametrize("name", PRESETS)
def test_every_preset_is_listed_and_makes_a_valid_file(shell, name):
    url = "https://mine.example/" if PRESETS[name].url_pattern else None
    addition = adding.plan(name, None, url, None, "", {})

    assert list(parse_config(adding.with_provider("", name, addition.table, ())).providers) == [name]
    assert any(line.startswith(f"{name} {PRESETS[name].title} ") for line in shell("add").succeeded().lines)


def test_the_list_says_which_keys_are_set_and_shows_none(shell):
    os.environ["GROQ_API_KEY"] = "secret"

    ended = shell("add").succeeded()

    assert {"groq Groq GROQ_API_KEY set", "xai xAI XAI_API_KEY not set"} <= set(ended.lines)
    assert "secret" not in ended.stdout


@pytest.mark.parametrize(("name", "variable"), [(name, v) for name, row in PRESETS.items() for v in row.key_variables])
def test_every_hosted_preset_is_found_by_each_of_its_variables(name, variable):
    key = "sk-sp-1" if name == "qwen-coding" else "sk-1"
    environ = {variable: key, "AWS_REGION": "us-east-1", "AZURE_OPENAI_ENDPOINT": "https://a.openai.azure.com"}

    found = in_force(parse_config(""), environ, []).config.providers[name]

    assert (found.api_key_env, service_at(found.base_url)) == (variable, service_at(PRESETS[name].usual_url))


def test_every_default_model_is_in_the_shipped_table_if_its_service_is():
    hosted = {name: preset for name, preset in PRESETS.items() if preset.key_variables}
    tables = {name: shipped_models(service_at(preset.usual_url)) for name, preset in hosted.items()}

    assert all(preset.default_model for preset in hosted.values())
    assert [name for name, table in tables.items() if table and hosted[name].default_model not in table] == []
    assert sum(map(bool, tables.values())) >= 20


def test_the_table_of_providers_agrees_with_the_presets():
    page = (Path(__file__).parents[2] / "docs" / "providers.md").read_text()
    for name, preset in PRESETS.items():
        row = next(line for line in page.splitlines() if f"| `{name}` |" in line)
        facts = (preset.table["type"], *preset.key_variables, *filter(None, [preset.default_model]))
        assert [fact for fact in facts if f"`{fact}`" not in row] == []


class OpenListing(ChatStandIn):
    """A host that lists its models to anyone, and may have a path that wants the key."""

    def __init__(self, key_path):
        super().__init__()
        self.key_path = key_path

    def lookup(self, path, query, headers):
        if path == self.key_path:
            require(headers.get("authorization") == "Bearer right", "the key is wrong", Trouble.BAD_KEY)
            return {}
        return {"data": [{"id": "first"}, {"id": "anthropic/claude-sonnet-5.6"}]} if path == "/v1/models" else None


@pytest.mark.parametrize(("name", "key_path"), [("openrouter", "/v1/key"), ("vercel", "/v1/credits")])
def test_a_key_is_proven_where_the_list_of_models_needs_none(shell, name, key_path):
    with OpenListing(key_path) as host:
        arguments = "add", name, "--name", "mine", "--url", host.origin
        assert "refused the API key" in shell(*arguments, stdin="wrong").complaint
        assert not shell.home.config_file.exists()

        said = shell(*arguments, stdin="right").succeeded().stdout

    assert "gateway codex -m mine/anthropic/claude-sonnet-5.6" in said
    assert "not proven" not in said


def test_a_key_that_nothing_can_prove_is_said_to_be_unproven(shell):
    with OpenListing(None) as host:
        assert "not proven" in shell("add", "nvidia", "--url", host.origin, stdin="any").succeeded().stdout
        assert host.requests == []


@pytest.mark.parametrize("name", [name for name, preset in PRESETS.items() if preset.may_lack_listing])
def test_a_host_without_a_list_of_models_is_added_with_its_default(shell, name):
    with OpenListing(None) as host:
        said = shell("add", name, "--url", f"{host.origin}/bare/v1", stdin="key").succeeded().stdout

    assert f"gateway codex -m {name}/{PRESETS[name].default_model}" in said
    assert "not proven" in said


@pytest.mark.parametrize(("typed", "style"), [("", "bearer"), ("other", None)])
def test_only_the_auth_token_is_stored_as_a_bearer_token(shell, typed, style):
    os.environ["ANTHROPIC_AUTH_TOKEN"] = "token"

    shell("add", "anthropic", "--url", "http://127.0.0.1:9", "--no-check", stdin=typed).succeeded()

    assert stored(shell)["providers"]["anthropic"].get("authStyle") == style


@pytest.mark.parametrize(
    ("typed", "provider_id", "route", "base_url"),
    [
        ("https://api.groq.com/openai/v1/", "groq", "chat-completions", "https://api.groq.com/openai/v1"),
        ("http://localhost:9", "local", "chat-completions", "http://localhost:9/v1"),
        ("http://[::1]:9/v1/chat/completions", "local", "chat-completions", "http://[::1]:9/v1"),
        ("https://api.z.ai/api/anthropic/", "z", "anthropic-api", "https://api.z.ai/api/anthropic/v1"),
        ("https://llm.example/anthropic/v1", "llm", "anthropic-api", "https://llm.example/anthropic/v1"),
        ("https://llm.example/v1/responses", "llm", "responses-api", "https://llm.example/v1"),
    ],
)
def test_an_address_is_read_as_people_paste_it(typed, provider_id, route, base_url):
    addition = adding.plan(typed, None, None, None, "", {})

    assert (addition.id, addition.table) == (provider_id, {"type": route, "baseUrl": base_url})


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        (["Antropic"], "", "Did you mean anthropic?"),
        (["azure"], "", "--url"),
        (["claude", "--url", "http://a.example"], "", "does not go with"),
        (["claude", "--key-env", "KEY"], "", "takes no key"),
        (["openai"], "", "No key was given"),
        (["openai"], "export KEY=abc", "more than an API key"),
        (["openai", "--name", "../up"], "key", "cannot be an id"),
        (["openai", "--key-env", "sk-123"], "", "name of an environment variable"),
        (["http://[broken"], "", "plain http://"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_stored(shell, arguments, stdin, cause):
    assert cause in shell("add", *arguments, "--no-check", stdin=stdin).complaint
    assert list(shell.home.config_folder.iterdir()) == []


@pytest.mark.parametrize("proxy", ["socks://127.0.0.1:{port}", "http://127.0.0.1:port"])
def test_a_proxy_setting_that_cannot_be_used_is_no_traceback(shell, chat, proxy):
    os.environ["ALL_PROXY"] = proxy.format(port=chat.port)

    assert "proxy" in shell("add", "http://models.invalid/v1").complaint
    assert chat.lookups == []


def test_a_remote_server_is_reached_through_the_proxy(shell, chat):
    os.environ["HTTP_PROXY"] = chat.origin

    shell("add", "http://models.invalid/v1").succeeded()

    assert chat.lookups == ["/v1/models"]
