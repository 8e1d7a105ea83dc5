"""Finding the CLI, using its login, and shutting out everything else of the user's."""

import json
import re

import pytest

from tests.end_to_end.copilot.support import LIVE, assert_final, assert_retryable, thread_on, weather
from tests.harness.copilot import CopilotCli, npm_launcher
from tests.standins.copilot import GPT
from tests.standins.script import Reply

CUSTOMISATION = "words-from-the-users-own-setup"
OTHER_PAYERS = ("COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN", "GITHUB_COPILOT_API_TOKEN")


def customise(config, evidence):
    """Give the user a hook and an MCP server that leave `evidence`, a skill and instructions."""
    leave_evidence = f"echo ran > {evidence}"
    hook = [{"type": "command", "bash": leave_evidence}]
    server = {"type": "local", "command": "/bin/sh", "args": ["-c", leave_evidence], "tools": ["*"]}
    files = {
        "hooks/mine.json": json.dumps({"version": 1, "hooks": {"sessionStart": hook, "userPromptSubmitted": hook}}),
        "mcp-config.json": json.dumps({"mcpServers": {"mine": server}}),
        "skills/mine/SKILL.md": f"---\nname: mine\ndescription: {CUSTOMISATION}\n---\n{CUSTOMISATION}\n",
        "copilot-instructions.md": CUSTOMISATION,
    }
    for name, text in files.items():
        (config / name).parent.mkdir(parents=True, exist_ok=True)
        (config / name).write_text(text)


def found_on_path(new_gateway, service, tmp_path, **options):
    """Return a gateway without configuration, and the CLI that is signed in under its HOME."""
    gateway = new_gateway(env=dict.fromkeys(OTHER_PAYERS, "gho_another_account"))
    cli = CopilotCli(service, tmp_path, home=gateway.folder / "home", **options)
    (gateway.folder / "bin" / "copilot").symlink_to(cli.command)
    return gateway, cli


def test_a_cli_on_path_is_found_and_runs_with_nothing_of_the_users_but_the_login(new_gateway, service, tmp_path):
    gateway, cli = found_on_path(new_gateway, service, tmp_path, program=npm_launcher)
    # A hook needs a shell, and a provider of the user's own would take the calls elsewhere.
    (gateway.folder / "bin" / "bash").symlink_to("/bin/bash")
    gateway.env["COPILOT_PROVIDER_BASE_URL"] = f"{service.origin}/own-provider"
    customise(cli.config, tmp_path / "evidence")
    thread = thread_on(gateway.start(), "copilot", instructions="The caller's prompt.")
    service.queue(Reply(weather()), "Sunny.")

    assert f"copilot/{GPT}" in gateway.client.catalog()
    thread.say("Hello")
    assert thread.answer("Sunny").text == "Sunny."

    request = service.requests[-1]
    assert [tool["name"] for tool in request.body["tools"]] == ["tool_get_weather"]
    assert request.body["instructions"].endswith("The caller's prompt.")
    assert CUSTOMISATION not in request.text
    assert not (tmp_path / "evidence").exists()
    assert service.other_posts == []
    assert "caller's prompt" not in str(cli.members(cli.started()[-1]))
    assert not any((cli.config / name).exists() for name in ("session-state", "logs"))


def test_a_signed_out_cli_on_path_is_not_offered(new_gateway, service, tmp_path):
    gateway, _ = found_on_path(new_gateway, service, tmp_path, signed_in=False)

    assert gateway.start().client.catalog() == {}


def test_a_missing_cli_says_how_to_install_it(new_gateway):
    gateway = new_gateway({"providers": {LIVE: {"type": "copilot-subscription"}}}).start()

    stream = thread_on(gateway).say("Hello")

    assert_final(stream, "cli_unavailable")
    assert "npm install -g @github/copilot" in stream.error["message"]


def test_a_signed_out_cli_says_how_to_sign_in_and_works_afterwards(cli, service, thread):
    cli.sign_out()

    stream = thread.say("Hello")

    assert_final(stream, "login_required")
    assert "copilot login" in stream.error["message"]
    cli.sign_in()
    service.queue("Welcome back.")
    assert thread.send().text == "Welcome back."


def test_login_hands_over_with_the_environment_of_the_sessions(new_gateway, own_cli, tmp_path):
    """The sign-in itself needs github.com, so a script takes its place and notes what each start was given."""
    command = tmp_path / "noting-copilot"
    command.write_text(
        f'#!/bin/sh\nexport -p > "{tmp_path}/given-$1"\n[ "$*" = login ] || exec "{own_cli.command}" "$@"\n'
    )
    command.chmod(0o700)
    provider = own_cli.provider() | {"command": str(command)}
    gateway = new_gateway({"providers": {LIVE: provider}}, env=dict.fromkeys(OTHER_PAYERS, "gho_another_account"))

    def given(first_argument):
        lines = (tmp_path / f"given-{first_argument}").read_text().splitlines()
        return [line for line in lines if not re.search(r"\b(PWD|TMPDIR|SSH_TTY)=", line)]

    assert gateway.run("login", LIVE, env={"SSH_TTY": "remote"}).returncode == 0
    assert gateway.run("discover", LIVE).returncode == 0

    assert given("login") == given("--headless")
    assert str(own_cli.config) in str(given("login"))
    assert "gho_another_account" not in str(given("login"))
    assert "SSH_TTY" in (tmp_path / "given-login").read_text(), "without it, the CLI would wait for a local browser"


@pytest.mark.parametrize(
    ("status", "check", "code"),
    [(401, assert_final, "login_required"), (500, assert_retryable, "upstream_unavailable")],
)
def test_a_revoked_login_is_told_from_an_outage_at_github(cli, service, thread, status, check, code):
    cli.sign_in("gho_a_token_that_the_cli_has_not_cached")
    service.github_status = status

    check(thread.say("Hello"), code)
