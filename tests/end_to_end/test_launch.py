"""`gateway codex`, from a first launch with no server running."""

import json
import tomllib

import pytest
import tomlkit

from tests.harness import mcp_server
from tests.harness.codex import UNATTENDED, Run
from tests.harness.gateway import COMMAND
from tests.harness.programs import PATIENCE_SECONDS, eventually, kill_group
from tests.harness.providers import CHAT_MODEL, CLAUDE_MODEL, chat_provider
from tests.harness.terminal import ENTER, Terminal
from tests.standins.chat import ChatStandIn
from tests.standins.script import Fail, Stall, Trouble
from translate.settings.toml_lines import inline_toml

EXEC = ("exec", "--json", "--skip-git-repo-check", "Hello.")


class User:
    """Someone who already uses Codex with an OpenAI model, and has a configuration of their own."""

    def __init__(self, gateway):
        self.gateway = gateway
        self.codex_home = gateway.folder / "codex-home"
        self.codex_home.mkdir()
        self.env = {"CODEX_HOME": str(self.codex_home), "HTTPS_PROXY": mcp_server.origin()}
        own = {"model": "gpt-5.5", "projects": {str(gateway.folder.resolve()): {"trust_level": "trusted"}}}
        self._config = "# My own settings.\n" + tomlkit.dumps(UNATTENDED | own)
        (self.codex_home / "config.toml").write_text(self._config)

    def codex(self, *arguments):
        return self.gateway.run("codex", *arguments, env=self.env)

    def terminal(self, *arguments):
        return Terminal([*COMMAND, "codex", *arguments], self.gateway.env | self.env, self.gateway.folder)

    def pick(self, model):
        """Save a model as /model does."""
        (self.codex_home / "gateway.config.toml").write_text(tomlkit.dumps(self.profile() | {"model": model}))

    def profile(self):
        return tomllib.loads((self.codex_home / "gateway.config.toml").read_text())

    def config_is_untouched(self):
        return (self.codex_home / "config.toml").read_text() == self._config


@pytest.fixture
def user(new_gateway, providers):
    return User(new_gateway({"defaultModel": CLAUDE_MODEL, "providers": providers}, clis=["codex"]))


def test_a_first_launch_waits_for_a_slow_discovery(user, anthropic):
    anthropic.lookup_stall = Stall()
    anthropic.queue("Hello there.")

    launch = user.gateway.spawn("codex", *EXEC, env=user.env)
    try:
        anthropic.lookup_stall.wait_until_reached()
        assert user.gateway.status()["discovering"]
        assert not (user.codex_home / "gateway.config.toml").exists(), "Codex was started before its model was listed"
        anthropic.lookup_stall.release()
        launch.stdout, launch.stderr = launch.communicate(timeout=PATIENCE_SECONDS)
    finally:
        kill_group(launch)

    run = Run.of(launch)
    assert (run.answer, run.warnings) == ("Hello there.", [])
    assert "apply_patch" in [tool["name"] for tool in anthropic.requests[0].body["tools"]]
    assert user.config_is_untouched()
    assert user.gateway.token not in str(user.profile())


def test_a_picked_model_is_kept_in_the_profile_and_not_in_the_users_config(new_gateway, providers, chat):
    metadata = {name: {"displayName": name.title(), "reasoningEfforts": ["low"]} for name in ("first", "second")}
    config = {"defaultModel": "own/first", "providers": {"own": providers["local"] | {"modelMetadata": metadata}}}
    user = User(new_gateway(config, clis=["codex"]))

    with user.terminal() as terminal:
        terminal.wait_for("Starting the gateway")
        terminal.wait_for("First")
        terminal.paste("/model")
        terminal.wait_for("choose what model")
        terminal.press(ENTER)
        terminal.wait_for("Qwen3-Coder")  # Rows higher up cover other text, and letters that match are not redrawn.
        terminal.press("2")
        eventually(lambda: user.profile()["model"] != "own/first", "Codex to save the choice")
    picked = user.profile()["model"]

    assert picked in user.gateway.client.catalog()
    assert user.codex("--version").returncode == 0
    assert user.profile()["model"] == picked
    assert user.config_is_untouched()


def test_later_launches_share_the_server_and_pass_on_arguments_and_exit_status(user, anthropic, chat):
    anthropic.queue("From Claude.")
    chat.queue(Fail(Trouble.REJECTED))

    assert Run.of(user.codex(*EXEC)).answer == "From Claude."
    server = user.gateway.status()["pid"]
    failed = user.codex(*EXEC, "-m", CHAT_MODEL)

    assert (failed.returncode, len(chat.requests)) == (1, 1)
    assert user.gateway.status()["pid"] == server
    assert user.gateway.run("stop").returncode == 0
    eventually(lambda: not user.gateway.answers(), "the server to stop")


def test_the_users_own_profile_and_subcommands_without_profiles_use_the_gateway_too(user, anthropic):
    (user.codex_home / "mine.config.toml").write_text('developer_instructions = "Speak like a pirate."\n')
    anthropic.queue("Ahoy.")

    assert Run.of(user.codex("-p", "mine", *EXEC)).answer == "Ahoy."
    assert "Speak like a pirate." in anthropic.requests[0].text
    assert CLAUDE_MODEL in user.codex("debug", "models").stdout
    assert user.config_is_untouched()


def test_without_codex_it_says_how_to_install_it(new_gateway, providers):
    finished = User(new_gateway({"providers": providers})).codex(*EXEC)

    assert finished.returncode != 0
    assert "@openai/codex" in finished.stderr


def test_with_nothing_found_it_says_what_to_do(new_gateway):
    finished = User(new_gateway(clis=["codex"])).codex(*EXEC)

    assert finished.returncode != 0
    assert "ANTHROPIC_API_KEY" in finished.stderr
    assert "Traceback" not in finished.stderr


def test_a_new_default_model_counts_until_the_user_picks_another(user, providers, anthropic, chat):
    anthropic.queue("From Claude.", "From Claude again.")
    chat.queue("From Qwen.")
    assert Run.of(user.codex(*EXEC)).answer == "From Claude."

    user.gateway.configure({"defaultModel": CHAT_MODEL, "providers": providers})
    moved = user.codex(*EXEC)
    assert Run.of(moved).answer == "From Qwen."
    assert f"now starts with your defaultModel, {CHAT_MODEL}" in moved.stderr

    user.pick(CLAUDE_MODEL)
    assert Run.of(user.codex(*EXEC)).answer == "From Claude again."


def test_a_lost_model_is_replaced_only_with_consent(user, anthropic):
    assert user.codex("debug", "models").returncode == 0
    user.pick("gone/model")

    refused = user.codex(*EXEC)
    assert refused.returncode == 1
    assert f"gateway codex -m {CLAUDE_MODEL}" in refused.stderr
    with user.terminal(*EXEC) as terminal:
        terminal.wait_for("[y/N]")
        terminal.press(ENTER)
        assert terminal.exit_status() == 1
    assert not anthropic.requests

    anthropic.queue("From Claude.")
    with user.terminal(*EXEC) as terminal:
        terminal.wait_for(f"Start with {CLAUDE_MODEL} this time?")
        terminal.press("y" + ENTER)
        terminal.wait_for("From Claude.")
    assert user.profile()["model"] == "gone/model"


def test_resume_last_finds_the_gateways_chat_on_its_own_model_and_names_fork_for_another(user, anthropic, chat):
    last = (*EXEC[:-1], "resume", "--last", "Go on.")
    chat.queue("One.", "Two.")
    anthropic.queue("Elsewhere.", "Forked.")
    assert "gateway codex fork" in user.codex(*last).stderr
    ours = Run.of(user.codex(*EXEC, "-m", CHAT_MODEL)).thread_id
    other = inline_toml(user.profile()["model_providers"]["gateway"])
    theirs = Run.of(user.codex("-c", f"model_providers.other={other}", "-c", "model_provider=other", *EXEC)).thread_id

    resumed = Run.of(user.codex(*last))

    assert (resumed.thread_id, resumed.answer) == (ours, "Two.")
    assert f"gateway codex exec fork {theirs}" in user.codex(*EXEC[:-1], "resume", theirs, "Go on.").stderr
    assert Run.of(user.codex(*EXEC[:-1], "fork", theirs, "Go on.")).answer == "Forked."


def test_after_codexs_screen_come_the_way_back_and_the_notes_that_it_covered(user, anthropic):
    (user.codex_home / "auth.json").write_text('{"OPENAI_API_KEY": "dummy"}')
    anthropic.queue("Hello there.", "Hello there.")  # One is for the chat's title.

    with user.terminal("--enable", "memories", "Hello.") as terminal:
        terminal.wait_for("memories are on")
        terminal.wait_for("Hello there.")
        terminal.paste("/quit")
        terminal.wait_for("exit Codex")
        terminal.press(ENTER)
        assert terminal.exit_status() == 0
        (rollout,) = user.codex_home.glob("sessions/**/*.jsonl")
        terminal.wait_for(f"gateway codex resume {rollout.stem[-36:]}")
        terminal.wait_for('"gpt-6-luna" = ')
        terminal.wait_for("gateway add chatgpt")


def test_codexs_doctor_sees_the_gateway(user):
    report = user.codex("doctor", "--json")

    assert "gateway" in str(json.loads(report.stdout)["checks"]["config.load"])


def test_neither_an_added_provider_nor_a_stopped_server_moves_the_model_unasked(new_gateway, anthropic):
    with ChatStandIn() as local:
        local.queue("From Qwen.")
        user = User(new_gateway({"providers": {"local": chat_provider(local, None)}}, clis=["codex"]))
        assert Run.of(user.codex(*EXEC)).answer == "From Qwen."
        user.gateway.env["PAID_KEY"] = anthropic.key
        added = user.gateway.run("add", anthropic.base_url, "--api=anthropic", "--name=api", "--key-env=PAID_KEY")
        assert f"still starts with {CHAT_MODEL}" in added.stdout

    refused = user.codex(*EXEC)

    assert "'local' is not running" in refused.stderr
    assert "gateway codex -m api/" in refused.stderr
    assert not anthropic.requests
