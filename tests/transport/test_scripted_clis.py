"""Moments that a real CLI cannot be made to keep, played by a script in its place."""

import asyncio
import contextlib
import sys
import textwrap
from types import SimpleNamespace
from unittest import mock

import pytest

from tests.harness.programs import PATIENCE_SECONDS
from translate import pipeline
from translate.claude import lines, prompt
from translate.config import ClaudeSessions, ClaudeSubscription, CopilotSubscription
from translate.conversation import Conversation, Message, Options
from translate.failures import Failure
from translate.models import ModelInfo
from translate.responses import wire
from translate.sessions.continuation import Step, seed
from translate.turn import Target, Thread, Turn
from transport.claude import session as claude_session
from transport.claude.driver import ClaudeDriver
from transport.copilot.cli import CopilotCli
from transport.home import Home
from transport.sessions import process

NEVER = 100 * PATIENCE_SECONDS

CLAUDE = """
    import json, os, sys, time

    def say(*lines):
        print(*map(json.dumps, lines), sep="\\n", flush=True)

    efforts, model = {"quick": "low", "deep": "high"}, "quick"
    for line in map(json.loads, sys.stdin):
        if line["type"] == "user":
            say(*ANSWER)
            while not os.path.exists(GO_ON):
                time.sleep(0.01)
            say(*AFTERWARDS)
            continue
        settings = line["request"].get("settings", {})
        model = settings.get("model", model)
        response = {
            "claude_code_version": "9.0.0",
            "account": {"subscriptionType": "max"},
            "models": [{"value": name, "supportedEffortLevels": ["low", "medium", "high"]} for name in efforts],
            "applied": {"effort": efforts[model]},
        }
        outcome = {"subtype": "error"} if "effortLevel" in settings else {"subtype": "success", "response": response}
        say({"type": "control_response", "response": {"request_id": line["request_id"], **outcome}})
"""
MESSAGE = [
    {"type": "stream_event", "event": {"type": "message_start"}},
    {"type": "stream_event", "event": {"type": "content_block_start", "content_block": {"type": "text", "text": "Hi"}}},
    {"type": "assistant"},
    {"type": "stream_event", "event": {"type": "content_block_stop"}},
    {"type": "stream_event", "event": {"type": "message_delta", "delta": {"stop_reason": "end_turn"}}},
]
RESULT = {"type": "result", "subtype": "success"}

# Its child leaves the group, and writes once the CLI itself has ended.
COPILOT = """
    import os, time

    def say(method):
        os.write(1, b'Content-Length: %d\\r\\n\\r\\n{"method":"%s"}' % (len(method) + 13, method))

    parent_lives, held = os.pipe()
    if os.fork():
        time.sleep(LIFETIME)
    else:
        os.setsid()
        os.close(held)
        say(b"ready")
        os.read(parent_lives, 1)
        say(b"late")
"""


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)
    return Home(tmp_path, tmp_path)


def program(home, source, **constants):
    file = home.state_folder / "cli"
    settings = "".join(f"{name} = {value!r}\n" for name, value in constants.items())
    file.with_suffix(".py").write_text(settings + textwrap.dedent(source))
    file.write_text(f'#!/bin/sh\nexec "{sys.executable}" -I "{file}.py"\n')
    file.chmod(0o700)
    return str(file)


def run(coroutine):
    return asyncio.run(asyncio.wait_for(coroutine, PATIENCE_SECONDS))


def claude(home, answer=(), afterwards=(), mode="live"):
    """The CLI says `afterwards` once `go_on` has been called. It declines a change of effort."""
    command = program(home, CLAUDE, ANSWER=answer, AFTERWARDS=afterwards, GO_ON=str(home.state_folder / "go-on"))
    return ClaudeSubscription(command=command, sessions=ClaudeSessions(mode=mode))


def go_on(home):
    (home.state_folder / "go-on").touch()


def script_for(provider, effort="low"):
    conversation = Conversation([Message("user", ("Hello",))], options=Options(effort=effort))
    turn = Turn(conversation, Target("plan", provider, "quick", ModelInfo()), Thread("chat"))
    return prompt.script_of(turn, provider)


def new_sink():
    return SimpleNamespace(reply=pipeline.begin_reply(wire.Request("quick"), "0", lambda: 0), flush=mock.AsyncMock())


@contextlib.asynccontextmanager
async def answered(home, provider, observe=lambda line: None):
    session, script = claude_session.ClaudeSession(home, observe), script_for(provider)
    try:
        await session.answer(script, seed(script), new_sink())
        yield session
    finally:
        await session.close()


def test_discovery_selects_each_model_before_it_asks_for_the_effort(home):
    driver = ClaudeDriver(home, pool=None, limits=None, recorder=None)

    models = run(driver.discover("plan", claude(home), may_refresh=False))

    assert {name: info.default_reasoning_effort for name, info in models.items()} == {"quick": "low", "deep": "high"}


def test_a_one_shot_cli_is_read_on_after_its_answer_for_the_limits_and_the_window(home, monkeypatch):
    monkeypatch.setattr(claude_session, "LINGER_SECONDS", NEVER)
    limits, seen = {"type": "rate_limit_event", "rate_limit_info": {}}, []

    async def ask():
        async with answered(home, claude(home, MESSAGE, [limits, RESULT], mode="oneshot"), seen.append):
            go_on(home)

    run(ask())

    assert list(map(type, seen[-2:])) == [lines.RateLimit, lines.TurnResult]


def test_an_idle_cli_that_starts_an_inference_is_killed(home):
    provider = claude(home, [*MESSAGE, RESULT], [{"type": "system", "status": "requesting"}])

    async def watch():
        async with answered(home, provider) as session:
            assert session.is_alive
            go_on(home)
            await session.watch()
            while session.is_alive:
                await asyncio.sleep(0.01)

    run(watch())


def test_a_setting_that_the_cli_declines_is_a_final_refusal(home):
    provider = claude(home, [*MESSAGE, RESULT])
    go_on(home)

    async def think_harder():
        async with answered(home, provider) as session:
            await session.answer(script_for(provider, "high"), Step([0], [], Options(effort="low"), []), new_sink())

    with pytest.raises(Failure, match="did not take the input") as raised:
        run(think_harder())
    assert raised.value.code.final


def test_what_arrives_after_a_stopped_copilot_has_exited_is_still_read(home, monkeypatch):
    monkeypatch.setattr(process, "SILENCE_SECONDS", NEVER)
    monkeypatch.setattr(process, "DRAIN_SECONDS", NEVER)
    provider, heard = CopilotSubscription(command=program(home, COPILOT, LIFETIME=PATIENCE_SECONDS)), []

    async def stop_during_the_start():
        cli, ready = CopilotCli(home), asyncio.Event()
        cli.listener = lambda message: ready.set()
        starting = asyncio.create_task(cli.start(provider))
        await ready.wait()
        starting.cancel()
        await asyncio.wait([starting])
        cli.listener = lambda message: heard.append(message.method)
        await cli.close()

    run(stop_during_the_start())

    assert heard == ["late"]
