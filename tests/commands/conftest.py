"""The `gateway` command run inside the test's own process, in a throw-away home."""

import io
import os
import sys
from dataclasses import dataclass
from unittest import mock

import pytest
import tomlkit

from server.cli import main
from tests.harness.programs import clean_environment, free_port
from transport.host.home import Home


@dataclass
class Ended:
    status: int
    stdout: str
    stderr: str

    @property
    def lines(self):
        """The output without its alignment."""
        return [" ".join(line.split()) for line in self.stdout.splitlines()]

    def succeeded(self):
        assert self.status == 0, self.stdout + self.stderr
        return self

    @property
    def complaint(self):
        assert self.status != 0, self.stdout
        return self.stderr


class Shell:
    """Calling it runs `gateway ARGUMENTS`. Only what the test puts in `bin` is on its PATH."""

    def __init__(self, folder, monkeypatch, capsys):
        self.bin = folder / "bin"
        self.bin.mkdir()
        self.user_home = folder / "home"
        self.codex_config = self.user_home / ".codex" / "config.toml"
        self.port = free_port()
        os.environ.update(clean_environment(self.user_home, self.bin))
        os.environ.update(GATEWAY_HOME=str(folder / "gateway"), GATEWAY_PORT=str(self.port), GATEWAY_LOCAL_PORTS="")
        self.home = Home.locate()
        self.home.config_folder.mkdir()
        self.codex_config.parent.mkdir()
        self._monkeypatch, self._capsys = monkeypatch, capsys

    def __call__(self, *arguments, stdin="", at_terminal=False):
        keyboard = io.TextIOWrapper(io.BytesIO(stdin.encode()))
        keyboard.isatty = lambda: at_terminal
        self._monkeypatch.setattr(sys, "stdin", keyboard)
        self._monkeypatch.setattr(sys, "argv", ["gateway", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        stdout, stderr = self._capsys.readouterr()
        code = ended.value.code
        return Ended(1, stdout, stderr + code) if isinstance(code, str) else Ended(code or 0, stdout, stderr)

    def configure(self, **config):
        self.home.config_file.write_text(tomlkit.dumps(config))

    def join(self, gateway):
        """Share the home and the port of a gateway that runs as a process."""
        os.environ.update(GATEWAY_HOME=str(gateway.home), GATEWAY_PORT=str(gateway.port))
        self.home, self.port = Home.locate(), gateway.port

    def install(self, name, script):
        (self.bin / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.bin / name).chmod(0o755)


@pytest.fixture
def shell(tmp_path, monkeypatch, capsys):
    with mock.patch.dict(os.environ):
        for name in [name for name in os.environ if not name.startswith("PYTEST_")]:
            del os.environ[name]
        yield Shell(tmp_path, monkeypatch, capsys)
