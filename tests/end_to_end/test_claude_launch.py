"""What `gateway claude` promises, with the real Claude Code."""

import json
import shlex
import signal

import pytest

from tests.harness.claude_code import ClaudeCode
from tests.harness.gateway import COMMAND
from tests.harness.programs import eventually, kill_group
from tests.harness.providers import CHAT_MODEL, CLAUDE_MODEL, QWEN
from tests.harness.terminal import ENTER
from tests.standins.anthropic import AnthropicStandIn
from tests.standins.script import Call, Reply, Stall
from tests.standins.search import PAGE, SearxngStandIn

OWN_SETTINGS = '{\n\t"model": "opus",\n\t"cleanupPeriodDays": 40 }'
PICKED = json.dumps({"model": "local/large", "cleanupPeriodDays": 40})


@pytest.fixture
def config(providers):
    providers["local"]["modelMetadata"] = {QWEN: {"contextWindow": 64_000}, "large": {"contextWindow": 262_144}}
    return {"defaultModel": CHAT_MODEL, "providers": providers}


@pytest.fixture
def claude(new_gateway, config, tmp_path):
    return ClaudeCode(tmp_path, new_gateway(config))


def test_no_setting_of_the_users_moves_the_token_or_sends_their_login(new_gateway, config, chat, tmp_path):
    with AnthropicStandIn() as elsewhere:
        env = {
            **dict.fromkeys(("ANTHROPIC_BASE_URL", "ANTHROPIC_BEDROCK_BASE_URL"), elsewhere.origin),
            **dict.fromkeys(("ANTHROPIC_VERTEX_BASE_URL", "HTTP_PROXY", "https_proxy"), elsewhere.origin),
            **dict.fromkeys(("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_SKIP_BEDROCK_AUTH"), "1"),
            **dict.fromkeys(("CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_SKIP_VERTEX_AUTH"), "1"),
            **dict.fromkeys(("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"), "their-own"),
            **dict.fromkeys(("NO_PROXY", "no_proxy"), "intranet.example"),
            "ANTHROPIC_MODEL": "their-model",
            "CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST": "0",
        }
        theirs = {"env": env, "apiKeyHelper": f"touch {tmp_path / 'helper-ran'}; echo their-own"}
        gateway = new_gateway(config).start()
        claude = ClaudeCode(tmp_path, gateway, settings=theirs | {"permissions": {"defaultMode": "auto"}}, env=env)
        (claude.workspace / ".claude").mkdir()
        (claude.workspace / ".claude" / "settings.json").write_text(json.dumps(theirs))
        login = json.dumps({"claudeAiOauth": {"accessToken": "their-own", "scopes": ["user:inference"]}})
        (claude.home / ".credentials.json").write_text(login)
        chat.queue("Hello.")
        run = claude.ask(None, "Hi", "--settings", json.dumps(theirs | {"permissions": {"deny": ["Bash"]}}))
        assert run.answer == "Hello."
        assert not elsewhere.requests and not elsewhere.lookups
    assert (run.start["permissionMode"], run.start["apiKeySource"]) == ("default", "none")
    assert {"Bash", "WebSearch"}.isdisjoint(run.start["tools"]) and "Read" in run.start["tools"]
    assert (claude.home / ".credentials.json").read_text() == login
    assert not (tmp_path / "helper-ran").exists()


@pytest.mark.parametrize("model, window", [(CHAT_MODEL, "64k"), ("local/large", "262.1k")])
def test_a_model_has_its_own_window(claude, model, window):
    assert f" / {window} " in claude.ask(model, "/context").answer


def test_a_pick_leaves_plain_claude_as_it_was_and_side_requests_follow_it(claude, config, anthropic, chat):
    claude.gateway.configure(config | {"defaultModel": CLAUDE_MODEL})
    claude.settings_file.write_text(OWN_SETTINGS)
    errand = Call("Agent", {"description": "Look", "prompt": "Find the otter.", "model": "haiku"})
    answers = iter([Reply(errand)])
    chat.always(lambda request: next(answers, "Done.") if request.body.get("tools") else '{"title": "Otters"}')
    with claude.terminal() as screen:
        screen.wait_for("for shortcuts")
        screen.paste(f"/model {CHAT_MODEL}")
        screen.wait_for(CHAT_MODEL)
        screen.press(ENTER)
        screen.wait_for("Set model to")
        eventually(lambda: CHAT_MODEL in (claude.gateway.home / "claude-launch.json").read_text(), "the pick")
        assert claude.settings_file.read_text() == OWN_SETTINGS
        screen.paste("Send someone to look for it")
        screen.wait_for("look for it")
        screen.press(ENTER)
        eventually(
            lambda: any("Find the otter." in str(one.body["messages"][1]) for one in chat.requests), "the errand"
        )
        screen.send_signal(signal.SIGTERM)
        screen.exit_status()
    assert not anthropic.requests
    assert claude.settings_file.read_text() == OWN_SETTINGS
    assert claude.ask(None, "/context").start["model"].startswith(CHAT_MODEL)


def test_a_resumed_chat_stays_with_its_model(claude, anthropic):
    anthropic.queue("First.", "Second.")
    claude.ask(CLAUDE_MODEL, "One")
    assert claude.resume(None, "Two").answer == "Second."


def test_two_windows_leave_the_settings_as_they_were(claude, chat):
    claude.settings_file.write_text(OWN_SETTINGS)
    chat.queue(Reply("First.", before_head=(stall := Stall())))
    first = claude.gateway.spawn("claude", "-p", "Hi", env=claude.env, cwd=claude.workspace)
    stall.wait_until_reached()
    claude.settings_file.write_text(PICKED)
    assert claude.ask(None, "/context").start["model"].startswith("local/large")
    claude.settings_file.write_text(PICKED)
    stall.release()
    assert first.communicate()[0] == "First.\n"
    assert claude.settings_file.read_text() == OWN_SETTINGS


def test_the_next_launch_undoes_a_pick_that_a_crash_left(claude, chat):
    claude.settings_file.write_text(OWN_SETTINGS)
    chat.queue(Reply("Never.", before_head=(stall := Stall())))
    process = claude.gateway.spawn("claude", "-p", "Hi", env=claude.env, cwd=claude.workspace)
    stall.wait_until_reached()
    kill_group(process)
    process.communicate()
    claude.settings_file.write_text(PICKED)
    assert claude.ask(None, "/context").start["model"].startswith("local/large")
    assert claude.settings_file.read_text() == OWN_SETTINGS


def test_it_runs_from_inside_claude_code(claude, chat):
    inner = Call("Bash", {"command": shlex.join([*COMMAND, "claude", "-p", "Hi"]) + " < /dev/null"})
    chat.queue(Reply(inner), "From the inside.", "Done.")
    run = claude.ask(None, "Ask another", "--allowedTools=Bash")
    printed = str(run.tool_results[0]["content"])
    assert "From the inside." in printed and "gateway:" not in printed


def test_web_search_reaches_the_search_service_and_no_model(new_gateway, config, chat, tmp_path):
    with SearxngStandIn() as service:
        gateway = new_gateway(config | {"search": service.settings()})
        searches = [Call("WebSearch", {"query": "otters"}), Call("WebSearch", {"query": "otters " * 100})]
        chat.queue(*map(Reply, searches), "They do.")
        run = ClaudeCode(tmp_path, gateway).ask(None, "Do otters hold hands?", "--allowedTools=WebSearch")
        assert run.answer == "They do." and [query["q"] for query in service.queries] == ["otters"]
    found, refused = run.tool_results
    assert PAGE["url"] in found["content"] and PAGE["content"] in found["content"]
    assert refused["is_error"] and "from 1 to 400 characters" in refused["content"]
    assert len(chat.requests) == 3 and gateway.ledger_row(kind="search")


def test_its_own_commands_need_no_server_and_plans_alone_cannot_serve_it(new_gateway, tmp_path):
    claude = ClaudeCode(tmp_path, new_gateway({"providers": {"chatgpt": {"type": "codex-subscription"}}}))
    assert "(Claude Code)" in claude.run("--version").stdout
    assert "Usage: claude mcp" in claude.run("mcp", "--help").stdout
    assert not claude.gateway.answers()
    assert "No model can serve Claude Code" in claude.run("-p", "Hi").stderr
