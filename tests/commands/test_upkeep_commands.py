"""`gateway default`, `gateway remove`, `gateway uninstall` and `gateway status --json`."""

import json
import os

import pytest

from tests.harness.chatgpt import LoginFile
from tests.harness.providers import CHAT_MODEL, QWEN
from tests.standins.issuer import Issuer
from transport.commands import launches, service
from transport.storage.listings import load_listings


@pytest.fixture
def added(shell, chat):
    """A shell with the provider `local`, which has a stored key."""
    shell.home.config_file.write_text("# Mine.\ndetect = false\n")
    shell("add", chat.base_url).succeeded()
    shell("add", "local", "--no-check", stdin="secret\n").succeeded()
    return shell


def test_a_default_is_saved_in_full_and_outranks_the_pickers_choice(added):
    before = added.home.config_file.read_text()
    (added.codex_config.parent / "gateway.config.toml").write_text('model = "local/picked"\n')
    launches.note_default(added.home, CHAT_MODEL)
    assert added("default").succeeded().lines == ["local/picked"]

    added("default", QWEN).succeeded()

    assert added.home.config_file.read_text() == before.replace("false\n", f'false\ndefaultModel = "{CHAT_MODEL}"\n')
    assert added("default").succeeded().lines == [CHAT_MODEL]


@pytest.mark.parametrize("model", ["nothing", "local/misspelt"])
def test_an_unknown_default_is_refused(added, model):
    assert "gateway models" in added("default", model).complaint
    assert "defaultModel" not in added.home.config_file.read_text()


def test_remove_says_what_goes_and_asks_first(added):
    added("default", CHAT_MODEL).succeeded()
    (added.codex_config.parent / "gateway.config.toml").write_text(f'model = "{CHAT_MODEL}"\n')
    before, key = added.home.config_file.read_text(), added.home.keys / "local"

    assert "--yes" in added("remove", "local").complaint
    declined = added("remove", "local", stdin="n\n", at_terminal=True)
    assert all(words in declined.stdout for words in ("defaultModel", "stored key", "gateway.config.toml"))
    assert (added.home.config_file.read_text(), key.exists()) == (before, True)

    added("remove", "local", stdin="y\n", at_terminal=True).succeeded()
    assert added.home.config_file.read_text() == "# Mine.\ndetect = false\n"
    assert (key.exists(), load_listings(added.home)) == (False, {})


def test_remove_spares_a_key_that_another_provider_uses(added):
    with added.home.config_file.open("a") as file:
        file.write('[providers.other]\ntype = "anthropic-api"\napiKeyFile = "./keys/local"\n')

    added("remove", "local", "--yes").succeeded()

    assert (added.home.keys / "local").read_text() == "secret\n"


@pytest.mark.parametrize("words", [("remove", "chatgpt"), ("uninstall", "--purge")])
def test_a_deleted_login_is_revoked(shell, words):
    with Issuer() as issuer:
        shell.configure(providers={"chatgpt": {"type": "codex-subscription", "issuer": issuer.url}})
        login = LoginFile(shell.home.state_folder)
        login.sign_in(issuer)

        assert "has revoked" in shell(*words, "--yes").succeeded().stdout
    assert not login.path.exists()


def test_remove_explains_a_detected_or_unknown_provider(shell):
    os.environ["DEEPSEEK_API_KEY"] = "sk-dummy"

    assert "unset $DEEPSEEK_API_KEY" in shell("remove", "deepseek", "--yes").complaint
    assert "There are: deepseek" in shell("remove", "other", "--yes").complaint
    assert not shell.home.config_file.exists()


def test_uninstall_takes_back_the_set_up_and_keeps_keys(shell, new_gateway, providers, monkeypatch):
    gateway = new_gateway({"providers": providers}).start()
    shell.join(gateway)
    shell.install("systemctl", "true")
    monkeypatch.setattr(service, "manager", service.systemd)
    shell.codex_config.write_text('model = "mine" # Mine.\n')
    profile = shell.codex_config.parent / "gateway.config.toml"
    profile.touch()
    shell("setup", "codex", "--yes").succeeded()
    shell("service", "install").succeeded()
    assert "--yes" in shell("uninstall").complaint
    assert gateway.answers()

    assert "pipx uninstall" in shell("uninstall", "--yes").succeeded().stdout

    assert shell.codex_config.read_text() == 'model = "mine" # Mine.\n'
    assert not (profile.exists() or service.is_installed() or gateway.answers())
    assert shell.home.token_file.exists()


@pytest.mark.parametrize("answer", ["y", "n"])
def test_uninstall_deletes_keys_only_when_told_and_never_the_users_own_files(added, answer):
    (added.home.state_folder / "notes.txt").touch()
    added.home.ledger_file.touch()
    (added.home.sessions / "of-a-killed-server").mkdir(parents=True)

    added("uninstall", stdin=f"y\n{answer}\n", at_terminal=True).succeeded()

    left = {path.name for path in added.home.state_folder.iterdir()}
    assert left == {"gateway.toml", "notes.txt"} if answer == "y" else left > {"keys", "ledger.sqlite3"}


def test_uninstall_deletes_nothing_stored_after_a_failed_step(added):
    added.codex_config.write_text("[broken")

    assert "config.toml" in added("uninstall", "--purge", "--yes").complaint
    assert (added.home.keys / "local").exists()


def test_status_as_json(added, gateway):
    stopped = json.loads(added("status", "--json").succeeded().stdout)
    added.join(gateway)
    running = json.loads(added("status", "--json").succeeded().stdout)

    assert (
        stopped.keys()
        == running.keys()
        == {"version", "running", "url", "server", "providers", "limits", "sessions", "daily_cap"}
    )
    assert (stopped["version"], stopped["running"], stopped["server"]) == (1, False, None)
    assert [(one["id"], one["models"]) for one in stopped["providers"]] == [("local", 1)]
    assert (running["url"], running["server"]["pid"]) == (f"{gateway.origin}/v1", gateway.process.pid)


def test_uninstall_asks_for_an_open_codex_to_be_closed(added):
    added.home.clients.mkdir(exist_ok=True)
    (added.home.clients / str(os.getppid())).touch()

    assert "still open. Close it" in added("uninstall", "--yes").succeeded().stdout
