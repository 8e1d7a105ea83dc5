"""The real Codex CLI in a throw-away home, pointed at a gateway."""

import os
import subprocess

import tomlkit

from tests.harness import mcp_server
from tests.harness.app_server import AppServer
from tests.harness.json_run import JsonRun
from tests.harness.programs import PATIENCE_SECONDS, clean_environment, kill_group, pinned_cli, private_path

# Codex asks nothing, and contacts nothing but its model provider.
UNATTENDED = {
    "approval_policy": "never",
    "sandbox_mode": "danger-full-access",
    "allow_login_shell": False,
    "check_for_update_on_startup": False,
    "analytics": {"enabled": False},
    "features": {"plugins": False, "apps": False, "shell_snapshot": False},
}
MCP_NAMESPACE = "mcp__words"


class Codex:
    """`settings` join config.toml, and `provider` joins the gateway's table in it."""

    def __init__(self, folder, gateway, *, settings=None, provider=None):
        self.program = pinned_cli("codex")
        self.home = folder / "codex-home"
        self.workspace = folder / "workspace"
        self.home.mkdir(parents=True)
        self.workspace.mkdir()
        path = os.pathsep.join([str(private_path(folder / "bin", ["codex"])), os.defpath])
        self.env = clean_environment(folder / "home", path) | {"CODEX_HOME": str(self.home)}
        # The TUI fetches announcements whatever its settings say. This proxy refuses every tunnel.
        self.env["HTTPS_PROXY"] = mcp_server.origin()
        table = {
            "name": "Gateway",
            "base_url": f"{gateway.origin}/v1",
            "model_catalog_url": f"{gateway.origin}/v1/models",
            "experimental_bearer_token": gateway.token,
            **(provider or {}),
        }
        # These tools are declared up front, so that a script can call them without a search.
        mcp_servers = {
            "words": {"url": f"{mcp_server.origin()}/mcp", "required": True, "omit_tools_from": ["deferred"]}
        }
        config = {"model_provider": "gw", "model_providers": {"gw": table}, "mcp_servers": mcp_servers}
        (self.home / "config.toml").write_text(tomlkit.dumps(UNATTENDED | config | (settings or {})))

    def exec(self, model, prompt, *flags):
        """Run the first turn of a new thread."""
        return Run.of(self.run("exec", "--json", "--skip-git-repo-check", "-m", model, prompt, *flags))

    def resume(self, model, prompt):
        """Run another turn of the latest thread, in a new process."""
        return Run.of(self.run("exec", "--json", "--skip-git-repo-check", "-m", model, "resume", "--last", prompt))

    def app_server(self):
        return AppServer(self._spawn(["app-server"], subprocess.PIPE), self.workspace)

    def run(self, *arguments):
        process = self._spawn(arguments, subprocess.DEVNULL)
        try:
            stdout, stderr = process.communicate(timeout=PATIENCE_SECONDS)
        finally:
            kill_group(process)
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def _spawn(self, arguments, stdin):
        pipes = {"stdin": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [self.program, *map(str, arguments)]
        return subprocess.Popen(command, env=self.env, cwd=self.workspace, text=True, start_new_session=True, **pipes)


class Run(JsonRun):
    """What `codex exec --json` printed."""

    def items(self, kind):
        items = [event["item"] for event in self.events if event["type"] == "item.completed"]
        return [item for item in items if item["type"] == kind]

    @property
    def thread_id(self):
        return self.events[0]["thread_id"]

    @property
    def answer(self):
        assert self.exit_code == 0, f"{self.events[-3:]}\n{self.stderr}"
        return self.items("agent_message")[-1]["text"]

    @property
    def failure(self):
        """The message that ended the turn, as the user sees it."""
        assert self.events and self.events[-1]["type"] == "turn.failed", f"{self.events[-3:]}\n{self.stderr}"
        return self.events[-1]["error"]["message"]

    @property
    def warnings(self):
        return [item["message"] for item in self.items("error")]

    @property
    def usage(self):
        return self.events[-1]["usage"]
