"""The `gateway` command in a throw-away home."""

import contextlib
import json
import sqlite3
import subprocess
import sys
from functools import cached_property

import httpx
import tomlkit

from tests.harness.client import Client
from tests.harness.programs import (
    PATIENCE_SECONDS,
    REPOSITORY,
    clean_environment,
    eventually,
    free_port,
    kill_group,
    private_path,
)

COMMAND = (sys.executable, "-m", "server")


class Gateway:
    """`config` is gateway.toml as a dict or as text, or None for no file. Only `clis` are on its PATH."""

    def __init__(self, folder, config=None, *, env=None, clis=()):
        self.folder = folder
        self.home = folder / "gateway-home"
        self.home.mkdir(parents=True)
        self.port = free_port()
        self.origin = f"http://127.0.0.1:{self.port}"
        self.env = clean_environment(folder / "home", private_path(folder / "bin", clis)) | {
            "PYTHONPATH": str(REPOSITORY),
            "GATEWAY_HOME": str(self.home),
            "GATEWAY_PORT": str(self.port),
            "GATEWAY_LOCAL_PORTS": "",
            "COLUMNS": "200",
            **(env or {}),
        }
        self.process = None
        self._console = folder / "console.txt"
        if config is not None:
            self.configure(config)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def configure(self, config):
        draft = self.home / "gateway.toml.draft"
        draft.write_text(config if isinstance(config, str) else tomlkit.dumps(config))
        draft.replace(self.home / "gateway.toml")

    def start(self, *, wait_for_discovery=True):
        with self._console.open("a") as console:
            self.process = self._spawn(["serve"], {}, self.folder, stdout=console, stderr=console)
        eventually(self._is_listening, "the gateway to listen")
        if wait_for_discovery:
            eventually(lambda: not self.status()["discovering"], "discovery to end")
        return self

    def stop(self):
        if self.process is None:
            return
        self.process.terminate()
        try:
            self.process.wait(PATIENCE_SECONDS)
        finally:
            self.crash()

    def crash(self):
        kill_group(self.process)
        self.process = None

    def restart(self):
        self.stop()
        return self.start()

    def close(self):
        """Also end the background server that `gateway codex` may have left."""
        if self.process is not None:
            self.stop()
        elif self.answers():
            self.run("stop")
        if "client" in vars(self):
            self.client.close()

    def run(self, *arguments, env=None, cwd=None):
        """Run `gateway ARGUMENTS` to its end."""
        process = self.spawn(*arguments, env=env, cwd=cwd)
        try:
            stdout, stderr = process.communicate(timeout=PATIENCE_SECONDS)
        except BaseException:
            kill_group(process)
            raise
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def spawn(self, *arguments, env=None, cwd=None, stdin=subprocess.DEVNULL):
        pipes = {"stdin": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return self._spawn(arguments, env or {}, cwd or self.folder, **pipes)

    @cached_property
    def token(self):
        file = self.home / "token"
        return (file.read_text() if file.exists() else self.run("token").stdout).strip()

    @cached_property
    def client(self):
        return Client(self.origin, self.token)

    def status(self):
        return self.client.http.get("/gateway/status").raise_for_status().json()

    def answers(self):
        try:
            return httpx.get(f"{self.origin}/health", trust_env=False, verify=False).is_success
        except httpx.TransportError:
            return False

    def ledger(self, **columns):
        """Return the rows written so far that have these values. They are written in the background."""
        address = f"{(self.home / 'ledger.sqlite3').as_uri()}?mode=ro"
        try:
            with contextlib.closing(sqlite3.connect(address, uri=True)) as database:
                database.row_factory = sqlite3.Row
                rows = [dict(row) for row in database.execute("SELECT * FROM requests ORDER BY rowid")]
        except sqlite3.OperationalError:
            return []
        return [row for row in rows if columns.items() <= row.items()]

    def ledger_row(self, **columns):
        return eventually(lambda: self.ledger(**columns), f"a ledger row with {columns}")[-1]

    def telemetry(self, event=None):
        file = self.home / "telemetry.jsonl"
        whole_lines = file.read_text().split("\n")[:-1] if file.exists() else []
        return [record for record in map(json.loads, whole_lines) if event in (None, record["event"])]

    def log(self):
        return "".join(file.read_text() for file in (self._console, self.home / "server.log") if file.is_file())

    def everything_written(self):
        """Return the bytes of the console and of every file in the gateway's home."""
        return self.log().encode() + b"".join(file.read_bytes() for file in self.home.rglob("*") if file.is_file())

    def _spawn(self, arguments, env, cwd, stdin=subprocess.DEVNULL, **outputs):
        command = [*COMMAND, *map(str, arguments)]
        return subprocess.Popen(
            command, env=self.env | env, cwd=cwd, stdin=stdin, text=True, start_new_session=True, **outputs
        )

    def _is_listening(self):
        assert self.process.poll() is None, f"the gateway exited:\n{self.log()}"
        return self.answers()
