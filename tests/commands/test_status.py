"""`gateway status`."""

import json
import time

from translate.records.status import ProviderStatus, SessionStatus, Status


def test_it_shows_the_running_server_and_its_providers(shell, gateway):
    shell.join(gateway)

    lines = shell("status").succeeded().lines

    assert lines[0].startswith(f"● Running on {gateway.origin}/v1 up ")
    assert f"process {gateway.process.pid}" in lines[0]
    assert "local chat-completions 1 ready" in lines


def test_limits_show_without_a_server_until_they_reset(shell):
    shell.configure(providers={"claude": {"type": "claude-subscription"}})
    limits = [
        {"window_minutes": 300, "used_percent": 100, "resets_at": int(time.time()) - 1},
        {"window_minutes": 10_080, "used_percent": 75, "resets_at": int(time.time()) + 2 * 86_400 + 1800},
    ]
    stored = {"version": 1, "providers": {"claude": limits, "removed": limits}}
    (shell.home.state_folder / "limits.json").write_text(json.dumps(stored))

    lines = shell("status").succeeded().lines

    assert lines[0] == "○ Not running. To start it: gateway codex"
    assert lines[-2] == "Plan Limit Left Resets"
    assert lines[-1].startswith(f"claude weekly {'█' * 5}{'░' * 15} 25% ")
    assert lines[-1].endswith(", in 2d 0h")


def test_sessions_and_problems_show_but_not_what_was_only_looked_for(shell, monkeypatch):
    providers = [
        ProviderStatus("api", "anthropic-api", 0, "The key was refused."),
        ProviderStatus("vllm", "chat-completions", 0, "Not there.", guessed=True),
    ]
    sessions = [SessionStatus("claude", "opus", "thread-1", "idle", 130)]
    facts = {"version": "1", "pid": 7, "started_at": 0, "on_demand": True, "environment": "", "config_problem": None}
    status = Status(**facts, discovering=False, requests=2, providers=providers, sessions=sessions)
    monkeypatch.setattr("transport.host.instance.server_status", lambda *_: status)

    lines = shell("status").succeeded().lines

    assert lines[0].endswith("on demand, 2 requests in progress")
    assert [line for line in lines[1:] if line] == [
        "Provider Route Models State",
        "api anthropic-api 0 The key was refused.",
        "Live session Thread State Idle",
        "claude/opus thread-1 idle 2m",
    ]


def test_it_shows_a_server_that_outlasts_a_typo_in_the_settings(shell, new_gateway, providers):
    gateway = new_gateway({"providers": providers}).start()
    shell.join(gateway)
    gateway.configure("prot = 1\n")

    ended = shell("status").succeeded()

    assert "unknown key 'prot'" in ended.stdout
    assert "local chat-completions 1 ready" in ended.lines
    gateway.stop()
    assert "unknown key 'prot'" in shell("status").complaint
