"""`gateway setup codex`: it changes only its own keys, and its undoing leaves no trace."""

import os
import stat
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.harness.providers import CHAT_MODEL, CLAUDE_MODEL
from translate.commands import codex_setup
from translate.commands.codex_settings import provider_table

OWN = """\
# My settings.
model   = 'gpt-5.5'   # the good one
developer_instructions = \"\"\"
model = "only text"
[not.a.table]
\"\"\"

# Work.
[mcp_servers.docs]
bearer_token = "my-secret"
model = "theirs"
"""
PROVIDER = provider_table(8642, ["/a b/gateway", "token"])
MODEL = {"model": "claude/opus", "model_reasoning_effort": "medium"}


@pytest.fixture
def shell(shell, providers):
    shell.configure(defaultModel=CLAUDE_MODEL, providers=providers)
    shell.codex_config.write_text(OWN)
    return shell


def test_it_shows_its_change_makes_it_and_takes_it_back(shell):
    shell.codex_config.chmod(0o640)

    shown = shell("setup", "codex", stdin="y\n", at_terminal=True).succeeded().stdout

    text = shell.codex_config.read_text()
    assert f'model = "{CLAUDE_MODEL}"   # the good one\n' in text
    assert tomllib.loads(text)["model_providers"]["gateway"]["base_url"] == f"http://127.0.0.1:{shell.port}/v1"
    assert "- model   = 'gpt-5.5'" in shown
    assert '+ model_provider = "gateway"' in shown
    assert "codex fork" in shown
    assert "service" not in shown
    assert "my-secret" not in shown
    assert shell.home.token() not in text
    assert "already" in shell("setup", "codex").succeeded().stdout

    assert "gateway codex resume" in shell("setup", "codex", "--undo", "--yes").succeeded().stdout

    assert shell.codex_config.read_text() == OWN
    assert stat.S_IMODE(shell.codex_config.stat().st_mode) == 0o640
    assert "nothing to undo" in shell("setup", "codex", "--undo").succeeded().stdout


@pytest.mark.parametrize(("answer", "at_terminal"), [("\n", True), ("no\n", True), ("y\n", False)])
def test_without_consent_nothing_changes(shell, answer, at_terminal):
    assert "Nothing was changed" in shell("setup", "codex", stdin=answer, at_terminal=at_terminal).complaint
    assert shell.codex_config.read_text() == OWN


def test_an_edit_made_while_it_asks_is_not_overwritten(shell, monkeypatch):
    monkeypatch.setattr("builtins.input", lambda _: shell.codex_config.write_text("# Newer.\n") and "y")

    assert "Try again" in shell("setup", "codex", at_terminal=True).complaint
    assert shell.codex_config.read_text() == "# Newer.\n"


def test_a_linked_file_stays_linked_and_a_file_that_it_made_goes_again(shell, tmp_path):
    shell.codex_config.unlink()
    shell("setup", "codex", "-y").succeeded()
    shell("setup", "codex", "-y", "--undo").succeeded()
    assert not shell.codex_config.exists()

    (tmp_path / "dotfile").write_text(OWN)
    shell.codex_config.symlink_to(tmp_path / "dotfile")
    shell("setup", "codex", "-y").succeeded()
    assert "model_providers.gateway" in (tmp_path / "dotfile").read_text()


def test_a_second_set_up_follows_a_new_port_and_keeps_the_picked_model_and_the_way_back(shell):
    shell("setup", "codex", "-y").succeeded()
    shell.codex_config.write_text(shell.codex_config.read_text().replace(CLAUDE_MODEL, CHAT_MODEL))
    os.environ["GATEWAY_PORT"] = str(shell.port + 1)
    shell("setup", "codex", "-y").succeeded()

    written = tomllib.loads(shell.codex_config.read_text())
    assert written["model"] == CHAT_MODEL
    assert str(shell.port + 1) in written["model_providers"]["gateway"]["model_catalog_url"]
    shell("setup", "codex", "-y", "--undo").succeeded()
    assert shell.codex_config.read_text() == OWN


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("model = gpt", "not valid TOML"),
        ('[model_providers.gateway]\nname = "Work"\n', "another provider"),
        ('model_providers = { work = { name = "Work" } }\n', "[model_providers.ID]"),
    ],
)
def test_a_file_that_it_cannot_edit_safely_is_left_alone(shell, text, cause):
    shell.codex_config.write_text(text)

    complaint = shell("setup", "codex", "-y").complaint

    assert cause in complaint
    assert "config.toml" in complaint
    assert shell.codex_config.read_text() == text


@pytest.mark.parametrize("renewed", [False, True])
@pytest.mark.parametrize("is_missing", [False, True])
def test_undo_without_its_record_loses_nothing_and_says_what_to_do(shell, is_missing, renewed):
    shell("setup", "codex", "-y").succeeded()
    shell.home.receipts_file.write_text(shell.home.receipts_file.read_text()[:-5])
    if is_missing:
        shell.home.receipts_file.unlink()
    if renewed:
        os.environ["GATEWAY_PORT"] = str(shell.port + 1)
        shell("setup", "codex", "-y").succeeded()
    text = shell.codex_config.read_text()

    complaint = shell("setup", "codex", "--undo", "-y").complaint

    assert "set model_provider, model" in complaint
    assert shell.codex_config.read_text() == text
    shell.codex_config.write_text(text.replace('model_provider = "gateway"\n', "").replace(CLAUDE_MODEL, "gpt-5.5"))
    shell("setup", "codex", "--undo", "-y").succeeded()
    after = tomllib.loads(shell.codex_config.read_text())
    assert (after["model"], after.get("model_providers")) == ("gpt-5.5", None)
    assert is_missing or "gpt-5.5" in (shell.home.state_folder / "codex-setup.damaged").read_text()


def test_it_names_a_key_that_an_app_would_lack_and_stores_none(shell, anthropic):
    os.environ["WORK_KEY"] = anthropic.key
    table = tomllib.loads(shell.home.config_file.read_text())["providers"][CLAUDE_MODEL.partition("/")[0]]
    table = {key: value for key, value in table.items() if not key.startswith("apiKey")}
    shell.configure(providers={"work": table | {"apiKeyEnv": "WORK_KEY"}})

    assert "$WORK_KEY lives only in the shell" in shell("setup", "codex", "-y").succeeded().stdout
    assert anthropic.key not in (shell.home.state_folder / "codex-shell.json").read_text()


def test_undo_keeps_what_was_written_since():
    text, receipt = codex_setup.set_up(OWN, PROVIDER, MODEL, None)
    trust = '\n[projects."/shop"]\ntrust_level = "trusted"\n'

    assert codex_setup.undo(text.replace("claude/opus", "claude/haiku") + trust, receipt) == OWN + trust


def test_undo_follows_codex_when_it_has_rewritten_the_line_endings():
    text, receipt = codex_setup.set_up(OWN.replace("\n", "\r\n"), PROVIDER, MODEL, None)

    assert codex_setup.undo(text.replace("\r\n", "\n"), receipt) == OWN


def test_undo_keeps_a_provider_and_model_that_the_user_has_moved_to():
    text, receipt = codex_setup.set_up(OWN, PROVIDER, MODEL, None)
    moved = text.replace('= "gateway"', '= "ollama"').replace("claude/opus", "qwen")

    after = tomllib.loads(codex_setup.undo(moved, receipt))

    assert after == tomllib.loads(OWN) | {"model_provider": "ollama", "model": "qwen"}


_TOP = ['model = "a#b" # c\n', "\"model_provider\"='x'\n", '  model_reasoning_effort = """\nhigh"""\n', '"a=b".c = 1\n']
_TOP += ['notify = [\n  "x", # ]\n  ["y"],\n]\n', "model_providers.z.name = 'Z'\n", "text = '''\n[t]\n\u2028\n'''\n"]
_TABLES = ["[a]\nmodel = 1\n", " [ b . 'c' ] # d\n", "[[e]]\nf = 1\n", "[[e]]\nf = 2\n", "[a.g]\nh = { i = 1 }\n"]
_TABLES += ["[features]\nmemories = true\n", "[features.x]\ny = 1\n"]
_GAPS = st.sampled_from(["", "\n", "\n\n", "# é\n", "\n# model = 1\n", "  \n"])


@st.composite
def config_files(draw):
    parts = [part for pool in (_TOP, _TABLES) for part in draw(st.lists(st.sampled_from(pool), unique=True))]
    text = "".join(draw(_GAPS) + part for part in parts) + draw(_GAPS)
    text = text.removesuffix(draw(st.sampled_from(["", "\n"])))
    return draw(st.sampled_from(["", "\ufeff"])) + text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))


@settings(max_examples=200, deadline=None, derandomize=True)
@given(config_files())
def test_any_file_keeps_its_other_settings_and_comes_back_byte_for_byte(before):
    after, receipt = codex_setup.set_up(before, PROVIDER, MODEL, None)

    old, new = (tomllib.loads(text.removeprefix("\ufeff")) for text in (before, after))
    providers = old.get("model_providers", {}) | {"gateway": PROVIDER}
    search = {"features": old.get("features", {}) | {"standalone_web_search": True}}
    search["suppress_unstable_features_warning"] = True
    assert new == old | MODEL | search | {"model_provider": "gateway", "model_providers": providers}
    assert after.count("\r\n") == (after.count("\n") if "\r\n" in before else 0)
    assert codex_setup.undo(after, receipt) == before


def test_a_value_that_was_written_as_a_table_of_its_own_is_replaced():
    before = '[model_providers.gateway]\nname = "Mine"\n\n[model_providers.gateway.auth]\ncommand = "/old"\n'

    assert tomllib.loads(codex_setup.profile(before, PROVIDER, {}, {}))["model_providers"] == {"gateway": PROVIDER}
