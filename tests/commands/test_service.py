"""`gateway service`, against stand-ins for systemctl and launchctl."""

import os
import plistlib
import shlex
import shutil
import subprocess

import pytest
import tomlkit

from translate.commands import codex_settings
from translate.commands import service as files
from transport.commands import service
from transport.host.home import Home

SYSTEMD_ANALYZE = shutil.which("systemd-analyze")
UNIT = "responses-gateway.service"


@pytest.fixture
def calls(shell, monkeypatch, tmp_path):
    """Return a function that gives what the service managers have been told."""
    log = tmp_path / "calls"
    for name in ("systemctl", "launchctl"):
        shell.install(name, f'echo {name} "$@" >> {shlex.quote(str(log))}')
    monkeypatch.setattr(service, "manager", service.systemd)
    return lambda: log.read_text().splitlines()


def test_a_systemd_unit_is_installed_and_removed(shell, calls, gateway):
    shell.join(gateway)
    unit = shell.user_home / ".config" / "systemd" / "user" / UNIT

    assert "gateway setup codex" in shell("service", "install").succeeded().stdout
    assert f'Environment="GATEWAY_HOME={gateway.home}"' in unit.read_text()
    assert f'Environment="PATH={shell.bin}"' in unit.read_text()
    shell("service", "uninstall").succeeded()

    assert not unit.exists()
    verbs = ["daemon-reload", f"enable --now {UNIT}", f"disable --now {UNIT}", "daemon-reload"]
    assert calls() == [f"systemctl --user {verb}" for verb in verbs]
    assert "No service" in shell("service", "uninstall").succeeded().stdout


def test_a_launchd_agent_runs_a_server_and_is_told_no_key(shell, calls, monkeypatch, new_gateway, anthropic):
    gateway = new_gateway()
    shell.join(gateway)
    os.environ.update(ANTHROPIC_API_KEY=anthropic.key, ANTHROPIC_BASE_URL=anthropic.origin)
    monkeypatch.setattr(service, "manager", service.launchd)
    agent = shell.user_home / "Library" / "LaunchAgents" / "responses-gateway.plist"
    install = service.install

    def install_and_start_as_launchd_would(home):
        install(home)
        job = plistlib.loads(agent.read_bytes())
        gateway.process = subprocess.Popen(
            job["ProgramArguments"], env=job["EnvironmentVariables"], cwd="/", start_new_session=True
        )

    monkeypatch.setattr(service, "install", install_and_start_as_launchd_would)
    said = shell("service", "install").succeeded().stdout

    assert f"running on port {gateway.port}" in said
    assert "$ANTHROPIC_API_KEY lives only in the shell" in said
    assert "gateway add anthropic" in said
    assert anthropic.key not in agent.read_text()
    shell("service", "uninstall").succeeded()
    assert calls() == [f"launchctl {verb} gui/{os.getuid()} {agent}" for verb in ("bootstrap", "bootout")]


def test_without_a_working_service_manager_nothing_is_left_behind(shell, calls):
    shell.install("systemctl", "echo 'Failed to connect to bus' >&2; exit 1")
    assert "Failed to connect to bus" in shell("service", "install").complaint

    (shell.bin / "systemctl").unlink()
    assert "gateway serve" in shell("service", "install").complaint
    assert not service.is_installed()


def test_a_proxy_goes_along_unless_it_holds_a_password():
    shell = {"HTTPS_PROXY": "http://me:secret@proxy.example", "HTTP_PROXY": "http://proxy.example", "OTHER": "1"}

    assert files.environment(shell) == {"HTTP_PROXY": "http://proxy.example"}


def test_odd_characters_stay_text_in_a_unit(tmp_path):
    program = tmp_path / "my 100% $HOME"
    program.touch(mode=0o755)
    (tmp_path / UNIT).write_bytes(files.systemd_unit([str(program), "serve"], {"PATH": '/a "b"\\%h'}))

    lines = (tmp_path / UNIT).read_text().splitlines()
    assert f'ExecStart=:"{tmp_path}/my 100%% $HOME" "serve"' in lines
    assert r'Environment="PATH=/a \"b\"\\%%h"' in lines
    if SYSTEMD_ANALYZE:
        verdict = subprocess.run([SYSTEMD_ANALYZE, "verify", tmp_path / UNIT], capture_output=True, text=True)
        assert (verdict.returncode, UNIT in verdict.stderr) == (0, False), verdict.stderr


def test_restart_goes_through_the_service_of_this_home(shell, calls, monkeypatch, new_gateway):
    gateway = new_gateway().start()
    shell.join(gateway)
    shell("service", "install").succeeded()
    first, restart = gateway.process, service.restart

    def restart_as_systemd_would():
        restart()
        gateway.start()

    monkeypatch.setattr(service, "restart", restart_as_systemd_would)

    assert "service is running" in shell("restart").succeeded().stdout
    assert calls()[-1] == f"systemctl --user restart {UNIT}"
    assert first.poll() == 0
    os.environ["GATEWAY_HOME"] += "-other"
    assert not service.runs_from(Home.locate())


@pytest.mark.parametrize(("flag", "said"), [("--start", "starts its server"), ("--file", "gateway setup codex")])
def test_removing_the_service_says_whether_codex_can_do_without_it(shell, calls, gateway, flag, said):
    shell.join(gateway)
    table = codex_settings.provider_table(gateway.port, ["gateway", "token", flag])
    shell.codex_config.write_text(tomlkit.dumps({"model_provider": "gateway", "model_providers": {"gateway": table}}))
    shell("service", "install").succeeded()

    assert said in shell("service", "uninstall").succeeded().stdout
