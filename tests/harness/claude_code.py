"""The real Claude Code as a caller, run by `gateway claude` in the gateway's throw-away home."""

import json
import os
from pathlib import Path

from tests.harness.gateway import COMMAND
from tests.harness.json_run import JsonRun
from tests.harness.programs import private_path
from tests.harness.terminal import Terminal


class ClaudeCode:
    """`settings` become the user's settings.json, and `env` joins the environment of each run."""

    def __init__(self, folder, gateway, *, settings=None, env=None):
        self.gateway = gateway
        self.home = folder / "claude-home"
        self.workspace = folder / "workspace"
        self.settings_file = self.home / "settings.json"
        self.home.mkdir(parents=True)
        self.workspace.mkdir()
        self.env = {
            "PATH": os.pathsep.join([str(private_path(folder / "bin", ["claude"])), os.defpath]),
            "CLAUDE_CONFIG_DIR": str(self.home),
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",  # It then contacts nothing but the gateway.
            **(env or {}),
        }
        trust = {str(Path(self.workspace).resolve()): {"hasTrustDialogAccepted": True}}
        (self.home / ".claude.json").write_text(json.dumps({"hasCompletedOnboarding": True, "projects": trust}))
        if settings is not None:
            self.settings_file.write_text(json.dumps(settings))

    def ask(self, model, prompt, *flags):
        """Run one turn. A tool that needs leave is denied, unless a flag such as `--allowedTools=Edit` gives it."""
        chosen = ["--model", model] if model else []
        return Run.of(self.run("-p", prompt, "--output-format=stream-json", "--verbose", *chosen, *flags))

    def resume(self, model, prompt, *flags):
        """Run another turn of the latest chat, in a new process. The prompt may be a command such as `/compact`."""
        return self.ask(model, prompt, "--continue", *flags)

    def run(self, *arguments):
        return self.gateway.run("claude", *arguments, env=self.env, cwd=self.workspace)

    def terminal(self, *arguments):
        return Terminal([*COMMAND, "claude", *arguments], self.gateway.env | self.env, self.workspace)


class Run(JsonRun):
    """What `claude -p --output-format=stream-json` printed."""

    @property
    def start(self):
        """The event that names the model, the tools and the permission mode."""
        return next(event for event in self.events if event.get("subtype") == "init")

    @property
    def result(self):
        results = [event for event in self.events if event["type"] == "result"]
        assert results, f"{self.events[-3:]}\n{self.stderr}"
        return results[-1]

    @property
    def answer(self):
        assert self.exit_code == 0 and not self.result["is_error"], f"{self.result}\n{self.stderr}"
        return self.result["result"]

    @property
    def failure(self):
        """The message that ended the turn, as the user sees it."""
        assert self.result["is_error"], self.result
        return self.result["result"]

    @property
    def tool_results(self):
        contents = [event["message"]["content"] for event in self.events if event["type"] == "user"]
        blocks = [block for content in contents if isinstance(content, list) for block in content]
        return [block for block in blocks if block["type"] == "tool_result"]
