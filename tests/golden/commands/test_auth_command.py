"""Which set-ups of Codex start the server."""

import pytest

from translate.commands import codex_settings, codex_setup


@pytest.mark.parametrize(
    ("auth", "starts"),
    [
        ({"command": "gateway", "args": ["token", "--start"]}, True),
        ({"command": "gateway", "args": ["token", "--file", "token"]}, False),
        ({"command": "gateway", "args": "--start"}, False),
        ("--start", False),
    ],
)
def test_only_an_auth_command_with_the_flag_starts_the_server(auth, starts):
    table = codex_settings.provider_table(1, ["gateway"]) | {"auth": auth}

    assert codex_setup.starts_server({"model_provider": "gateway", "model_providers": {"gateway": table}}) is starts
