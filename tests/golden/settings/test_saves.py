"""What a running server takes from gateway.toml during and after a save."""

import contextlib

import pytest

from tests.golden.cases import FIXTURES, golden
from translate.core.failures import UserError
from translate.settings import saves

WHOLE = (FIXTURES / "settings/saves/gateway.toml").read_text()


@golden("settings/saves")
def test_save(case):
    reading = saves.read_edit(saves.read_whole(case.text("gateway.toml")), case.text("saved.toml"))
    return {"in-force.json": {"config": reading.config, "notice": reading.notice()}}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("added", ["", 'defaultModel = "fast"\n', "# A note.\n"])
def test_nothing_is_lost_wherever_a_save_pauses(added, newline):
    before, after = (text.replace("\n", newline) for text in (WHOLE, added + WHOLE))
    first = reading = saves.read_whole(before)
    for end in range(len(after) + 1):
        for last in (first, reading):
            with contextlib.suppress(UserError):
                reading = saves.read_edit(last, after[:end])
            config = reading.config
            assert (config.providers, config.aliases) == (first.config.providers, first.config.aliases)
            assert config.heartbeat_seconds == 25
    assert (reading.config, reading.notice()) == (saves.read_whole(after).config, None)
