"""The real Claude Code CLI with a dummy login, pointed at the plan stand-in."""

import json
import shlex
import subprocess

from tests.harness.programs import pinned_cli
from tests.standins.claude_plan import LOGIN_TOKEN

FAR_FUTURE_MS = 4_102_444_800_000
LOGIN = {
    "accessToken": LOGIN_TOKEN,
    "expiresAt": FAR_FUTURE_MS,
    "scopes": ["user:inference", "user:profile"],
    "subscriptionType": "max",
}


def claude_provider(standin, folder, **sessions):
    """Return the gateway.toml table of a signed-in CLI. `sessions` are its `claudeSessions`."""
    return ClaudeCli(standin, folder).provider(**sessions)


class ClaudeCli:
    """One installation. `command` is a launcher that notes its process id and then becomes the CLI.

    The launcher itself points the CLI at the stand-in, so this also holds for a gateway that finds it on PATH.
    """

    def __init__(self, standin, folder, *, signed_in=True):
        self.config = folder / "claude-config"
        self.command = folder / "claude-bin" / "claude"
        self._pid_file = folder / "claude-pids"
        self.config.mkdir(parents=True, exist_ok=True)
        self._pid_file.touch()
        self._write_launcher(standin)
        if signed_in:
            self.sign_in()

    def provider(self, *, env=None, **sessions):
        return {
            "type": "claude-subscription",
            "command": str(self.command),
            "env": {"CLAUDE_CONFIG_DIR": str(self.config), **(env or {})},
            "claudeSessions": sessions,
        }

    def sign_in(self):
        (self.config / ".credentials.json").write_text(json.dumps({"claudeAiOauth": LOGIN}))

    def sign_out(self):
        (self.config / ".credentials.json").unlink()

    def started(self):
        """Return the id of every process so far, oldest first."""
        return [int(pid) for pid in self._pid_file.read_text().split()]

    def listed(self):
        """Return the ids of those processes that are still on the CLI's list in its configuration folder."""
        return {pid for pid in self.started() if (self.config / "sessions" / f"{pid}.json").exists()}

    def running(self):
        """Return the command line of each living process, by id. An orphan that nobody reaped counts as ended."""
        if not (started := self.started()):
            return {}
        command = ["ps", "-ww", "-o", "pid=,stat=,args=", "-p", ",".join(map(str, started))]
        rows = [
            line.split(None, 2) for line in subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
        ]
        return {int(pid): arguments for pid, state, arguments in rows if not state.startswith("Z")}

    def _write_launcher(self, standin):
        settings = {
            "CLAUDE_CONFIG_DIR": self.config,
            "ANTHROPIC_BASE_URL": standin.origin,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": 1,
            # Whatever the base URL, the CLI also calls Anthropic's own host. The stand-in refuses that tunnel.
            "HTTPS_PROXY": standin.origin,
            "NO_PROXY": "127.0.0.1",
        }
        lines = [
            "#!/bin/sh",
            f"echo $$ >> {shlex.quote(str(self._pid_file))}",
            *(f"export {name}={shlex.quote(str(value))}" for name, value in settings.items()),
            f'exec {shlex.quote(str(pinned_cli("claude")))} "$@"',
        ]
        self.command.parent.mkdir(exist_ok=True)
        self.command.write_text("\n".join(lines) + "\n")
        self.command.chmod(0o755)
