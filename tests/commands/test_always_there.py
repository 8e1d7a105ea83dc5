"""The server is there whenever a real Codex needs it, unless the user has stopped it."""

import contextlib
import http.server
import os
import signal
import subprocess
import threading
import tomllib

import pytest
import tomlkit

from tests.harness.codex import UNATTENDED, Run
from tests.harness.programs import PATIENCE_SECONDS, eventually, kill_group
from tests.harness.providers import CLAUDE_MODEL
from tests.standins.script import Reply, Stall
from transport.host import leases, processes
from transport.host.home import Home

EXEC = ("exec", "--json", "--skip-git-repo-check", "Hello.")


@pytest.fixture
def gateway(new_gateway, providers):
    return new_gateway({"defaultModel": CLAUDE_MODEL, "providers": providers}, clis=["codex"])


@pytest.fixture
def codex(gateway, new_codex):
    """Plain Codex after the set-up. Its environment has none of the gateway's variables."""
    codex = new_codex(gateway)
    (codex.home / "config.toml").write_text(tomlkit.dumps(UNATTENDED))
    assert gateway.run("setup", "codex", "--yes", env={"CODEX_HOME": str(codex.home)}).returncode == 0
    return codex


def run_auth_command(codex):
    auth = tomllib.loads((codex.home / "config.toml").read_text())["model_providers"]["gateway"]["auth"]
    command = [auth["command"], *auth["args"]]
    return subprocess.run(command, env=codex.env, capture_output=True, text=True, timeout=PATIENCE_SECONDS, check=False)


def kill_and_await_return(gateway):
    dead = gateway.status()["pid"]
    os.kill(dead, signal.SIGKILL)
    eventually(lambda: not processes.is_running(dead) and gateway.answers(), "the server to come back")


def test_plain_codex_starts_the_server_which_stays_for_it_and_comes_back(gateway, codex, anthropic):
    anthropic.always("Hello there.")
    home = Home(gateway.home, gateway.home)
    assert gateway.run("token").stdout.strip() == gateway.token
    assert not gateway.answers()

    with codex.app_server() as app:
        assert CLAUDE_MODEL in app.models()
        thread = app.start_thread()
        assert thread.turn("Hello.").answer == "Hello there."
        assert leases.has_clients(home)
        kill_and_await_return(gateway)
        assert thread.turn("Again.").answer == "Hello there."

    eventually(lambda: not leases.has_clients(home), "the server to be free to end")


def test_a_server_that_dies_under_gateway_codex_comes_back(gateway, codex, anthropic):
    stall = Stall()
    anthropic.queue(Reply(before_head=stall), "Hello there.")

    launch = gateway.spawn("codex", *EXEC, env={name: codex.env[name] for name in ("CODEX_HOME", "HTTPS_PROXY")})
    try:
        stall.wait_until_reached()
        kill_and_await_return(gateway)
        launch.stdout, launch.stderr = launch.communicate(timeout=PATIENCE_SECONDS)
    finally:
        stall.release()
        kill_group(launch)

    assert Run.of(launch).answer == "Hello there."


def test_a_stopped_server_stays_stopped_for_an_open_codex_and_starts_for_a_new_one(gateway, codex, anthropic):
    anthropic.queue("Hello there.")
    assert run_auth_command(codex).stdout.strip() == gateway.token  # This process stands for the open Codex.
    assert gateway.run("stop").returncode == 0

    refused = run_auth_command(codex)

    assert (refused.stdout, gateway.answers()) == ("", False)
    assert "gateway start" in refused.stderr
    assert Run.of(codex.run(*EXEC)).answer == "Hello there."


def test_an_app_replaces_no_server_that_has_the_shells_keys(gateway, codex, providers, anthropic):
    keyed = {key: value for key, value in providers["api"].items() if not key.startswith("apiKey")}
    gateway.configure({"providers": providers | {"keyed": keyed | {"apiKeyEnv": "WORK_KEY"}}})
    gateway.run("codex", "debug", "models", env={"WORK_KEY": anthropic.key, "CODEX_HOME": str(codex.home)})
    server = gateway.status()["pid"]

    assert run_auth_command(codex).returncode == 0
    assert gateway.status()["pid"] == server


def test_no_token_is_printed_for_another_program_on_the_port(gateway, codex):
    stranger = http.server.HTTPServer(("127.0.0.1", gateway.port), http.server.BaseHTTPRequestHandler)
    threading.Thread(target=stranger.serve_forever, daemon=True).start()
    with contextlib.closing(stranger.socket):
        refused = run_auth_command(codex)
        stranger.shutdown()

    assert (refused.returncode, refused.stdout) == (1, "")
    assert str(gateway.port) in refused.stderr


def test_a_purge_leaves_nothing_that_the_gateway_stored(gateway, codex, anthropic):
    anthropic.always("Hello there.")
    env = {name: codex.env[name] for name in ("CODEX_HOME", "HTTPS_PROXY")}
    assert Run.of(gateway.run("codex", *EXEC, env=env)).answer == "Hello there."
    eventually((gateway.home / "codex-facts.msgpack").exists, "Codex's facts to be stored")
    (gateway.home / "codex-setup.damaged").touch()

    assert gateway.run("uninstall", "--yes", "--purge", env=env).returncode == 0

    assert [path.name for path in gateway.home.iterdir()] == ["gateway.toml"]


def test_codex_gets_its_token_from_a_running_server_through_a_typo_in_the_settings(gateway, codex):
    assert run_auth_command(codex).returncode == 0
    gateway.configure("prot = 1\n")

    assert run_auth_command(codex).stdout.strip() == gateway.token
