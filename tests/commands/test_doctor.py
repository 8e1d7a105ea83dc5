"""`gateway doctor`: each finding comes with its fix, and looking costs nothing."""

import json
import os
import time

import pytest

from tests.harness.programs import REPOSITORY, private_path
from tests.harness.providers import chat_provider
from tests.standins.chat import ChatStandIn
from translate.commands import codex_settings
from translate.commands.doctor import program_checks
from translate.records.accounting import Record
from translate.upstreams.login.stored import PLAN_SCOPES, StoredLogin, encode_login
from transport.host import files
from transport.storage.ledger import Ledger


def fix_for(ended, text):
    (place,) = [place for place, line in enumerate(ended.lines) if text in line and not line.startswith("→")]
    assert ended.lines[place + 1].startswith("→ "), ended.stdout
    return ended.lines[place + 1]


@pytest.fixture
def with_codex(tmp_path):
    return private_path(tmp_path / "real-bin", ["codex"])


def test_a_healthy_installation_passes_without_inference(with_codex, shell, providers, anthropic, chat):
    os.environ["PATH"] = str(with_codex)
    providers["local"]["modelMetadata"] = {name: {"contextWindow": 65_536} for name in chat.models}
    shell.configure(providers=providers)
    for provider in providers.values():
        if "apiKeyFile" in provider:
            os.chmod(provider["apiKeyFile"], 0o600)

    ended = shell("doctor").succeeded()

    assert ended.lines[-1] == "All is well."
    assert any(line.startswith("✓ catalog Codex accepts") for line in ended.lines)
    assert anthropic.lookups
    assert anthropic.requests + chat.requests == []


def test_a_catalog_that_the_real_codex_refuses_is_a_problem(with_codex, shell, providers, monkeypatch):
    os.environ["PATH"] = str(with_codex)
    shell.configure(providers=providers)
    monkeypatch.setattr(
        "transport.commands.checkup.render_catalog", lambda *_: {"models": [{"slug": "lacks-its-fields"}]}
    )

    assert "@openai/codex@" in fix_for(shell("doctor"), "refuses the list of models")


def test_each_fault_is_found_with_its_fix(shell, providers, chat, tmp_path):
    shell.install("codex", "echo codex-cli 0.9.0")
    os.environ.update(HTTP_PROXY=chat.origin, GATEWAY_PORT=str(chat.port))
    shell.home.token()
    os.chmod(providers["api"]["apiKeyFile"], 0o644)
    shell.codex_config.write_text('model_provider = "gateway"\nreview_model = "gpt-5.5"\n')
    ledger = Ledger(shell.home.ledger_file)
    ledger.add(Record(started_at=time.time(), provider="api", outcome="failed", error_code="usage_limit_reached"), None)
    ledger.close()

    with ChatStandIn("llamacpp", window=4096) as small:
        keyless = providers["api"] | {"apiKeyFile": "missing"}
        more = {"small": chat_provider(small, tmp_path), "keyless": keyless}
        shell.configure(aliases={"fast": "gone/model"}, providers={"api": providers["api"]} | more)
        ended = shell("doctor")

    assert ended.status == 1
    for finding, fix in {
        "no provider serves 'gone/model'": "gateway models",
        "Other users can read": "chmod go-rwx",
        "✗ server": "another `port`",
        "✗ keyless": "apiKeyFile",
        "a window of 4,096 tokens": "-c 65536",
        "0.9.0 is older": "npm install",
        "another port or installation": "gateway setup codex",
        "$HTTP_PROXY": "NO_PROXY",
        "will ask for 'gpt-5.5'": "[aliases]",
        "1 usage_limit_reached in the last 24 hours from api": "gateway status",
    }.items():
        assert fix in fix_for(ended, finding)


def test_a_login_that_is_due_is_not_refreshed(shell, chat):
    shell.configure(providers={"plan": {"type": "codex-subscription", "issuer": chat.origin, "baseUrl": chat.origin}})
    assert "login" in fix_for(shell("doctor"), "✗ plan")
    login = encode_login(StoredLogin(issuer=chat.origin, client_id="c", refresh_token="once", scopes=PLAN_SCOPES))
    files.write_atomically(shell.home.logins / "plan.json", login)

    assert any(line.startswith("✓ plan") for line in shell("doctor").lines)
    assert (shell.home.logins / "plan.json").read_bytes() == login
    assert chat.lookups + chat.requests + chat.refusals == []


def test_a_cli_is_asked_for_its_version_with_the_providers_own_variables(shell):
    shell.install("claude", f'[ "$CLAUDE_CONFIG_DIR" = "$HOME/work" ] && echo {program_checks.TESTED["claude"][1]}')
    shell.configure(providers={"work": {"type": "claude-subscription", "env": {"CLAUDE_CONFIG_DIR": "~/work"}}})

    assert any(line.startswith("✓ claude CLI") for line in shell("doctor").lines)


def test_a_broken_file_is_a_finding(shell):
    shell.home.config_file.write_text("prot = 1\n")

    assert "Did you mean port?" in fix_for(shell("doctor"), "✗ settings")


def test_the_tested_versions_are_the_pinned_ones():
    pinned = json.loads((REPOSITORY / "tools" / "clis" / "package.json").read_text())["dependencies"]

    assert dict(program_checks.TESTED.values()).items() <= pinned.items()


@pytest.mark.parametrize(
    ("environ", "captures"),
    [
        ({"HTTPS_PROXY": "p"}, None),
        ({"all_proxy": "p", "NO_PROXY": "localhost"}, "all_proxy"),
        ({"HTTP_PROXY": "p", "no_proxy": "a.example, 127.0.0.1"}, None),
    ],
)
def test_a_proxy_is_named_only_if_it_captures_loopback(environ, captures):
    assert codex_settings.capturing_proxy(environ) == captures
    assert codex_settings.capturing_proxy(codex_settings.bypassing_proxy(environ)) is None
