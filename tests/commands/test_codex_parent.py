"""`gateway codex` as the parent of a program in Codex's place, which can end in any way that a test asks for."""

import signal

import pytest

from tests.harness.gateway import COMMAND
from tests.harness.providers import CLAUDE_MODEL
from tests.harness.terminal import Terminal


@pytest.fixture
def launch(new_gateway, providers):
    gateway = new_gateway({"defaultModel": CLAUDE_MODEL, "providers": providers})

    def launch(script, version="0.177.3"):
        codex = gateway.folder / "bin" / "codex"
        answers = f'case "$*" in --version) echo codex-cli {version}; exit;; *app-server|debug*) exit 1;; esac'
        codex.write_text(f"#!/bin/sh\n{answers}\n{script}\n")
        codex.chmod(0o755)
        return Terminal([*COMMAND, "codex"], gateway.env, gateway.folder)

    launch.codex_home = gateway.folder / "home" / ".codex"
    return launch


def test_a_signal_reaches_codex_and_its_end_reaches_the_shell(launch):
    with launch("trap 'exit 7' TERM; echo ready; while :; do /bin/sleep 0.05; done") as terminal:
        terminal.wait_for("ready")
        terminal.send_signal(signal.SIGTERM)
        assert terminal.exit_status() == 7
    with launch("kill -INT $$") as terminal:
        assert terminal.exit_status() == -signal.SIGINT


def test_an_older_codex_gets_no_flag_that_it_lacks_or_is_told_the_oldest_version(launch):
    with launch('echo "[$*]"', "0.155.1") as terminal:
        terminal.wait_for("[-p gateway]")
    with launch("echo started", "0.120.0") as terminal:
        terminal.wait_for("the oldest that the gateway works with is 0.150.0")
        assert terminal.exit_status() == 1


def test_the_tip_about_gpt_models_is_given_once(launch):
    launch.codex_home.mkdir()
    (launch.codex_home / "auth.json").touch(0o000)

    for is_first in (True, False):
        with launch("true") as terminal:
            assert terminal.exit_status() == 0
            assert terminal.shows("gateway add chatgpt") == is_first
