"""A command can tell that the running server started with another key."""

from translate.settings.config_file import parse_config
from transport.host.instance import environment_digest


def test_the_search_key_counts(monkeypatch):
    config = parse_config('[search]\ntype = "exa"\napiKeyEnv = "SEARCH_KEY"')
    monkeypatch.setenv("SEARCH_KEY", "first")
    before = environment_digest(config)

    monkeypatch.setenv("SEARCH_KEY", "second")

    assert environment_digest(config) != before
