"""What a server that runs for weeks does by itself: it asks for models again, and keeps its telemetry small."""

import asyncio
import json
from types import SimpleNamespace

from tests.harness.programs import PATIENCE_SECONDS
from tests.harness.providers import CHAT_MODEL, chat_provider
from tests.standins.chat import ChatStandIn
from transport import registry
from transport.drivers import Upstreams
from transport.host.codex import InstalledCodex
from transport.host.home import Home
from transport.storage.telemetry import Telemetry

HOUR = 3600


def test_models_are_discovered_again_after_six_hours(new_gateway, tmp_path, monkeypatch):
    now = SimpleNamespace(seconds=0)
    monkeypatch.setattr(registry, "time", SimpleNamespace(time=lambda: now.seconds))

    async def listed_at_each_hour(chat, hours):
        async with Upstreams(Home.locate()) as upstreams:
            models, listed = registry.Registry(upstreams), []
            for hour in hours:
                now.seconds, chat.models = hour * HOUR, [f"of-hour-{hour}"]
                models.start_due_discoveries()
                while models.discovering:
                    await asyncio.sleep(0.01)
                listed += models.index.listed
            return listed

    with ChatStandIn() as chat:
        for name, value in new_gateway({"providers": {"local": chat_provider(chat, tmp_path)}}).env.items():
            monkeypatch.setenv(name, value)
        listed = asyncio.run(listed_at_each_hour(chat, (0, 5, 6, 11, 12)))

    assert listed == [f"local/of-hour-{hour}" for hour in (0, 0, 6, 6, 12)]


def test_a_request_waits_for_the_first_discovery_at_each_new_address(new_gateway, tmp_path, monkeypatch):
    gateway = new_gateway()
    for name, value in gateway.env.items():
        monkeypatch.setenv(name, value)

    async def windows_of(servers):
        async with Upstreams(Home.locate()) as upstreams:
            models, windows = registry.Registry(upstreams), []
            for server in servers:
                gateway.configure({"providers": {"local": chat_provider(server, tmp_path)}})
                models.reload()
                windows.append((await models.index_for(CHAT_MODEL)).resolve(CHAT_MODEL).info.context_window)
            await models.close()
            return windows

    monkeypatch.setattr(registry, "REQUEST_PATIENCE_SECONDS", PATIENCE_SECONDS)
    with ChatStandIn(window=40_000) as first, ChatStandIn(window=50_000) as second:
        assert asyncio.run(windows_of([first, second])) == [40_000, 50_000]


def test_stored_facts_serve_the_next_server_until_codex_changes(tmp_path, monkeypatch):
    program, runs = tmp_path / "codex", tmp_path / "runs"
    program.write_text(f"#!/bin/sh\necho >>'{runs}'; echo 1.2.3\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))

    async def version_and_runs():
        codex = InstalledCodex()
        codex.keep_in(tmp_path / "facts")
        return (await codex.facts()).version, len(runs.read_text())

    assert [asyncio.run(version_and_runs()) for _ in range(2)] == [("1.2.3", 2)] * 2
    program.write_text(program.read_text().replace("1.2.3", "1.2.40"))
    assert asyncio.run(version_and_runs()) == ("1.2.40", 4)


def test_a_codex_that_gave_no_answer_is_asked_again(tmp_path, monkeypatch):
    program, works = tmp_path / "codex", tmp_path / "works"
    program.write_text(f"#!/bin/sh\ntest -e '{works}' && echo 1.2.3\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))

    async def versions():
        codex = InstalledCodex()
        before = await codex.facts()
        works.touch()
        return before.version, (await codex.facts()).version

    assert asyncio.run(versions()) == (None, "1.2.3")


def test_telemetry_keeps_its_newest_events_in_two_files_under_the_cap(tmp_path):
    telemetry = Telemetry(tmp_path / "telemetry.jsonl", max_bytes=100)

    for number in range(50):
        telemetry.append({"number": number})

    newer, older = (file.read_text() for file in sorted(tmp_path.iterdir()))
    assert max(len(newer), len(older)) <= 100
    numbers = [json.loads(line)["number"] for line in (older + newer).splitlines()]
    assert numbers == list(range(50 - len(numbers), 50))
