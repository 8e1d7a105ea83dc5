"""Moments that a real CLI cannot be made to keep, played by a script in its place."""

import asyncio
import contextlib
import os
import select
import signal
import subprocess
import sys
import textwrap
from types import SimpleNamespace
from unittest import mock

import pytest

from tests.harness.programs import PATIENCE_SECONDS, REPOSITORY, kill_group
from tests.harness.trip import Trip
from translate.core import jsontext
from translate.core.config import ClaudeSessions, ClaudeSubscription, Config, CopilotSubscription
from translate.core.conversation import Options
from translate.core.failures import Failure
from translate.stages.route.index import ModelIndex
from translate.upstreams.claude import lines
from translate.upstreams.sessions.continuation import Step, seed
from transport.host.home import Home
from transport.upstreams.claude import session as claude_session
from transport.upstreams.claude.driver import ClaudeDriver
from transport.upstreams.copilot.cli import CopilotCli
from transport.upstreams.sessions import process
from transport.upstreams.sessions.folder import Folder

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

# Its child leaves the group, and holds the output open for as long as anyone reads it.
STRAY = """
    import os, select

    has_left, leaving = os.pipe()
    if os.fork():
        os.read(has_left, 1)
    else:
        os.setsid()
        os.write(leaving, b".")
        reader_gone = select.poll()
        reader_gone.register(1, select.POLLERR)
        while not reader_gone.poll(10):
            os.write(1, CHATTER)
"""

STUBBORN = """
    import os, signal, time

    signal.signal(signal.SIGTERM, lambda *_: os.write(1, b"asked"))
    os.write(1, b"ready")
    time.sleep(LIFETIME)
"""

# A launcher and its child. Both hold the pipe REPORT open, and the child tells it if the input ends.
LAUNCHER = """
    import os, time

    report = os.open(REPORT, os.O_WRONLY)
    if not os.fork():
        os.write(report, b"%d" % os.getpgrp())
        if WATCHES_INPUT:
            os.read(0, 1)
            os.write(report, b"the input ended")
    time.sleep(LIFETIME)
"""
OWNER = """
import asyncio, pathlib, sys, uvloop
from transport.host.programs import output_of
from transport.upstreams.sessions.folder import Folder
from transport.upstreams.sessions.process import Process

async def main(way, command):
    if way == "session":
        cli = Process()
        await cli.start([command], {}, Folder(pathlib.Path("sessions").absolute()))
    else:
        asking = asyncio.create_task(output_of([command]))
        for _ in range(100):  # A start takes a few turns of the loop.
            await asyncio.sleep(0.001)
    print("started", flush=True)
    await asyncio.Event().wait()

uvloop.run(main(*sys.argv[1:]))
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


async def ask(session, provider, effort="low", step=None):
    body = jsontext.encode({"model": "plan/quick", "input": "Hello", "reasoning": {"effort": effort}})
    trip = Trip(ModelIndex(Config(providers={"plan": provider}), {}), body, {"thread-id": "chat"})
    request, sink = trip.render_session(), SimpleNamespace(translation=trip.translation, flush=mock.AsyncMock())
    await session.answer(request, step or seed(request), sink)


@contextlib.asynccontextmanager
async def answered(home, provider, observe=lambda line: None):
    session = claude_session.ClaudeSession(home, observe)
    try:
        await ask(session, provider)
        yield session
    finally:
        await session.close()


@contextlib.asynccontextmanager
async def started(home, source, **constants):
    cli, folder = process.Process(), Folder(home.state_folder / "sessions")
    try:
        await cli.start([program(home, source, **constants)], {}, folder)
        yield cli
    finally:
        await cli.close()
        folder.remove()


def test_discovery_selects_each_model_before_it_asks_for_the_effort(home):
    driver = ClaudeDriver(home, pool=None, limits=None, recorder=None)

    models = run(driver.discover("plan", claude(home), may_refresh=False))

    assert {name: info.default_reasoning_effort for name, info in models.items()} == {"quick": "low", "deep": "high"}


def test_a_one_shot_cli_is_read_on_after_its_answer_for_the_limits_and_the_window(home, monkeypatch):
    monkeypatch.setattr(claude_session, "LINGER_SECONDS", NEVER)
    limits, seen = {"type": "rate_limit_event", "rate_limit_info": {}}, []

    async def ask_once():
        async with answered(home, claude(home, [*MESSAGE, limits], [RESULT], mode="oneshot"), seen.append):
            assert isinstance(seen[-1], lines.RateLimit)  # The answer's row needs it.
            go_on(home)

    run(ask_once())

    assert list(map(type, seen[-2:])) == [lines.RateLimit, lines.TurnResult]


def test_a_one_shot_answer_ends_though_no_limits_follow(home):
    seen = []

    async def ask_once():
        async with answered(home, claude(home, MESSAGE, mode="oneshot"), seen.append) as session:
            return session.is_alive

    assert run(ask_once())
    assert lines.RateLimit not in map(type, seen)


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
            await ask(session, provider, "high", Step([0], [], Options(effort="low"), []))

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


@pytest.mark.parametrize(("chatter", "silence", "drain"), [(b"", 0.05, NEVER), (b".", NEVER, 0.05)])
def test_output_that_a_stray_holds_open_ends_by_silence_or_by_the_cap(home, monkeypatch, chatter, silence, drain):
    monkeypatch.setattr(process, "SILENCE_SECONDS", silence)
    monkeypatch.setattr(process, "DRAIN_SECONDS", drain)

    async def read_to_the_end():
        async with started(home, STRAY, CHATTER=chatter) as cli:
            while await cli.read():
                pass
            return cli.is_alive

    assert run(read_to_the_end()) is False


def test_a_cli_that_ignores_the_request_to_end_is_killed(home, monkeypatch):
    monkeypatch.setattr(process, "TERMINATE_SECONDS", 0.05)

    async def stop():
        async with started(home, STUBBORN, LIFETIME=NEVER) as cli:
            assert await cli.read() == b"ready"
            await cli.terminate()
            assert (await cli.read(), cli.is_alive) == (b"asked", True)
        return cli.is_alive

    assert run(stop()) is False


@pytest.mark.parametrize("way", ["session", "short command"])
def test_a_launcher_and_its_child_die_with_a_killed_owner_before_their_input_ends(home, tmp_path, way):
    fifo = tmp_path / "report"
    os.mkfifo(fifo)
    command = program(home, LAUNCHER, REPORT=str(fifo), LIFETIME=2 * PATIENCE_SECONDS, WATCHES_INPUT=way == "session")
    options = {"env": {"PYTHONPATH": str(REPOSITORY)}, "cwd": tmp_path, "stdout": subprocess.PIPE}

    with (
        subprocess.Popen([sys.executable, "-c", OWNER, way, command], start_new_session=True, **options) as owner,
        fifo.open("rb", buffering=0) as report,
    ):
        group = int(report.read(100))
        owner.stdout.readline()
        kill_group(owner)
        last_words = report.read(100) if select.select([report], [], [], PATIENCE_SECONDS)[0] else b"still running"
        if last_words:
            os.killpg(group, signal.SIGKILL)

    assert last_words == b""
