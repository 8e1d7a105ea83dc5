"""The server's process: how commands find, replace, start and stop it."""

import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tomllib

import pytest

from tests.harness.programs import REPOSITORY, free_port, kill_group
from transport.host import processes


@pytest.fixture
def idle(new_gateway, providers):
    """A gateway that is not started, with a program in Codex's place that waits for its input to end."""
    gateway = new_gateway({"providers": providers})
    codex = gateway.folder / "bin" / "codex"
    codex.write_text("#!/bin/sh\necho started\nread line\nexit 0\n")
    codex.chmod(0o755)
    return gateway


@contextlib.contextmanager
def open_codex(gateway):
    launch = gateway.spawn("codex", stdin=subprocess.PIPE)
    try:
        assert launch.stdout.readline() == "started\n"
        yield
    finally:
        kill_group(launch)


def pid_after(gateway, *arguments, **options):
    ended = gateway.run(*arguments, **options)
    assert ended.returncode == 0, ended.stderr
    return gateway.status()["pid"]


def test_an_unused_server_is_replaced_after_an_upgrade(idle, tmp_path):
    site = tmp_path / "site"
    for package in tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["tool"]["mypy"]["files"]:
        shutil.copytree(REPOSITORY / package, site / package)
    metadata = site / "responses_gateway-1.dist-info" / "METADATA"
    metadata.parent.mkdir()
    metadata.write_text("Name: responses-gateway\nVersion: 1\n")
    idle.env["PYTHONPATH"] = str(site)
    first = pid_after(idle, "codex")
    assert pid_after(idle, "codex") == first

    metadata.write_text("Name: responses-gateway\nVersion: 2\n")

    assert idle.status()["version"] == "1"
    assert pid_after(idle, "codex") != first
    assert idle.status()["version"] == "2"

    second = pid_after(idle, "start")
    with (site / "translate" / "pipeline.py").open("a") as source:
        source.write("# Other code, under the same version.\n")
    assert pid_after(idle, "codex") != second
    assert not idle.status()["on_demand"]


def test_a_change_of_proxy_replaces_only_an_unused_server_and_doctor_sees_it(idle, chat):
    proxy = {"HTTPS_PROXY": f"http://me:hunter2@127.0.0.1:{chat.port}", "NO_PROXY": "127.0.0.1"}
    with open_codex(idle):
        first = idle.status()["pid"]
        assert pid_after(idle, "codex", env=proxy) == first

    assert pid_after(idle, "codex", env=proxy) != first

    found = idle.run("doctor").stdout
    assert f"$HTTPS_PROXY is http://127.0.0.1:{chat.port} in the running server" in found
    assert "hunter2" not in found + json.dumps(idle.status())


@pytest.mark.parametrize("has_record", [True, False], ids=["recorded", "unrecorded like 0.1.0"])
def test_stop_needs_no_settings_token_or_port(idle, has_record):
    idle.start()
    if not has_record:
        shutil.rmtree(idle.home / "servers", ignore_errors=True)
        assert idle.run("status").returncode == 0
    idle.configure("prot = 1\n")
    (idle.home / "token").unlink()

    ended = idle.run("stop", env={"GATEWAY_PORT": str(free_port())})

    assert (ended.stdout, ended.stderr) == ("The server has stopped.\n", "")
    assert idle.process.poll() == 0


def test_stop_warns_of_open_clients(idle):
    idle.start()
    with open_codex(idle):
        assert "An open client" in idle.run("stop").stderr


def test_a_record_that_was_left_behind_gets_nobody_signalled(shell):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander:
        shell.home.servers.mkdir()
        record = {"version": 1, "pid": bystander.pid, "port": shell.port, "on_demand": True}
        (shell.home.servers / f"{shell.port}.json").write_text(json.dumps(record))

        assert shell("stop").succeeded().lines == ["The server is not running."]
        bystander.communicate(b"\n")
    assert bystander.returncode == 0


def test_a_deleted_token_replaces_an_unused_server(idle):
    first = pid_after(idle, "codex")
    (idle.home / "token").unlink()

    assert "gateway restart" in idle.run("status").stderr
    assert idle.run("codex").returncode == 0
    assert not processes.is_running(first)


def test_nohup_is_honoured(idle):
    earlier = signal.signal(signal.SIGHUP, signal.SIG_IGN)  # This is all that `nohup` does, and a child inherits it.
    try:
        idle.start()
    finally:
        signal.signal(signal.SIGHUP, earlier)

    idle.process.send_signal(signal.SIGHUP)

    with pytest.raises(subprocess.TimeoutExpired):
        idle.process.wait(1.5)
    assert idle.answers()


@pytest.mark.parametrize("command", ["status", "explain --last", "start", "restart"])
def test_another_program_on_the_port_is_sent_nothing(shell, command):
    with socket.create_server(("127.0.0.1", shell.port)) as stranger:
        assert "belongs to another program" in shell(*command.split()).complaint

        stranger.setblocking(False)
        with contextlib.suppress(BlockingIOError):
            while True:
                with stranger.accept()[0] as connection:
                    assert connection.recv(4096) == b""


def test_start_keeps_a_server_that_was_on_demand_and_restart_replaces_it(idle):
    first = pid_after(idle, "codex")
    assert pid_after(idle, "start") == first
    assert not idle.status()["on_demand"]

    idle.configure("prot = 1\n")
    assert "Did you mean port?" in idle.run("restart").stderr
    assert idle.status()["pid"] == first

    idle.configure("")
    assert pid_after(idle, "restart") != first
    assert not idle.status()["on_demand"]


def test_a_projects_own_modules_are_not_imported(idle, tmp_path):
    project = tmp_path / "project"
    project.mkdir()
    for name in ("server", "translate", "transport", "msgspec"):
        (project / f"{name}.py").write_text("raise RuntimeError('the project was imported')\n")
    module, function = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["scripts"][
        "gateway"
    ].split(":")
    installed = ["-P", "-c", f"from {module} import {function}; {function}()"]

    for entry in (installed, [str(REPOSITORY / "server" / "__main__.py")]):
        env = idle.env | {"PYTHONPATH": f".{os.pathsep}{REPOSITORY}"}
        ended = subprocess.run([sys.executable, *entry, "stop"], env=env, cwd=project, capture_output=True, text=True)
        assert (ended.stdout, ended.stderr) == ("The server is not running.\n", "")


@pytest.mark.parametrize("text", ["one\ntwo", "sn☃w", "nul\0", "x" * 5000], ids=["lines", "unicode", "nul", "long"])
def test_an_odd_token_file_is_named(shell, text):
    shell.home.token_file.write_text(text)

    assert f"{shell.home.token_file}: a token is one line" in shell("token").complaint


@pytest.mark.parametrize(
    "opening",
    [
        b"GET /",
        b"GET /health HTTP/1.1\r\nx: ",
        b"POST /v1/responses HTTP/1.1\r\ntransfer-encoding: chunked\r\n\r\n0\r\nx: ",
    ],
    ids=["request line", "header", "trailer"],
)
def test_an_endless_head_is_cut_off(gateway, opening):
    with socket.create_connection(("127.0.0.1", gateway.port)) as caller, pytest.raises(ConnectionError):
        caller.sendall(opening + b"a" * 32 * 1024 * 1024)

    assert gateway.client.http.get("/v1/models", headers={"x-large": "a" * 60_000}).is_success


def test_the_log_stays_private_when_it_rotates(idle):
    log = idle.home / "server.log"
    log.write_text("earlier\n" * 300_000)

    idle.start()

    assert (idle.home / "server.log.1").exists()
    assert log.stat().st_mode & 0o777 == 0o600


def test_logs_follows_a_rotation_and_shows_control_characters_as_text(idle):
    log, rotated = idle.home / "server.log", idle.home / "server.log.1"
    rotated.write_text("too old\nrotated\n")
    log.write_bytes(b"[red]\x1b[2J\xff\n")
    reader = idle.spawn("logs", "--follow", "--lines", "2")
    try:
        assert [reader.stdout.readline() for _ in range(2)] == ["rotated\n", "[red]?[2J\ufffd\n"]
        with log.open("a") as file:
            file.write("last of the old\n")
        log.replace(rotated)
        log.write_text("first of the new\n")
        assert [reader.stdout.readline() for _ in range(2)] == ["last of the old\n", "first of the new\n"]
    finally:
        kill_group(reader)
