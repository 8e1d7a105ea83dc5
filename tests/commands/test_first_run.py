"""`gateway codex` for someone who has no gateway.toml, with a program in Codex's place."""

import os

from tests.harness.claude import ClaudeCli
from tests.standins.claude_plan import ClaudePlanStandIn


def test_a_signed_out_cli_is_named_and_works_as_soon_as_it_is_signed_in(new_gateway, tmp_path):
    gateway = new_gateway()
    codex = gateway.folder / "bin" / "codex"
    codex.write_text("#!/bin/sh\necho started\n")
    codex.chmod(0o755)
    with ClaudePlanStandIn() as standin:
        claude = ClaudeCli(standin, tmp_path, signed_in=False)
        gateway.env["PATH"] += os.pathsep + str(claude.command.parent)

        assert "claude: Claude Code is not signed in" in gateway.run("codex").stderr
        server = gateway.status()["pid"]
        claude.sign_in()

        assert gateway.run("codex").stdout == "started\n"
        status = gateway.status()
        assert (status["pid"], status["providers"][0]["problem"]) == (server, None)
