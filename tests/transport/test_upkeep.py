"""What a server that runs for weeks does by itself: it asks for models again, and keeps its telemetry small."""

import asyncio
import json
from types import SimpleNamespace

from tests.harness.providers import chat_provider
from tests.standins.chat import ChatStandIn
from transport import registry
from transport.home import Home
from transport.telemetry import Telemetry
from transport.upstreams import Upstreams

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
                listed += models.directory.listed
            return listed

    with ChatStandIn() as chat:
        for name, value in new_gateway({"providers": {"local": chat_provider(chat, tmp_path)}}).env.items():
            monkeypatch.setenv(name, value)
        listed = asyncio.run(listed_at_each_hour(chat, (0, 5, 6, 11, 12)))

    assert listed == [f"local/of-hour-{hour}" for hour in (0, 0, 6, 6, 12)]


def test_telemetry_keeps_its_newest_events_in_two_files_under_the_cap(tmp_path):
    telemetry = Telemetry(tmp_path / "telemetry.jsonl", max_bytes=100)

    for number in range(50):
        telemetry.append({"number": number})

    newer, older = (file.read_text() for file in sorted(tmp_path.iterdir()))
    assert max(len(newer), len(older)) <= 100
    numbers = [json.loads(line)["number"] for line in (older + newer).splitlines()]
    assert numbers == list(range(50 - len(numbers), 50))
