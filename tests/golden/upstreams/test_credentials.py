"""Keys from a command, and which of a provider's settings are secrets."""

import pytest

from translate.core.config import CodexSubscription
from translate.core.failures import Failure
from translate.settings.config_file import parse_provider
from translate.upstreams.credentials import Access, KeyCommand, access_by_key, secrets_of
from translate.upstreams.exchange import Exchange

COMMAND = KeyCommand(("vault", "read"))
TABLE = {"type": "anthropic-api", "headers": {"X-Proxy": "Bearer hush-1", "X-Empty": ""}, "query": {"key": "hush/2"}}


def test_the_keys_of_one_command_share_an_account():
    first, second = access_by_key("one\r\n", COMMAND), access_by_key("two\n", COMMAND)

    assert (first.token, second.token) == ("one", "two")
    assert first.account == second.account != access_by_key("one", KeyCommand(("other",))).account


@pytest.mark.parametrize(("printed", "problem"), [("\n", "nothing"), ("Signed in.\nhush", "more than an API key")])
def test_what_a_command_prints_in_place_of_a_key_is_not_shown(printed, problem):
    with pytest.raises(Failure) as raised:
        access_by_key(printed, COMMAND)

    assert raised.value.message == f"The apiKeyCommand printed {problem}. Make it print only the key."


def test_secrets_are_listed_in_each_form_that_an_error_may_quote():
    secrets = secrets_of(parse_provider("api", TABLE), Access("key"))

    assert secrets == ["Bearer hush-1", "hush%2F2", "hush-1", "hush/2", "key"]
    assert secrets_of(CodexSubscription(), Access("token")) == ["token"]


def test_a_repr_shows_no_secret():
    exchange = Exchange("https://llm.example", {"x-proxy": "hush"}, b"", None, None, query="key=hush")

    assert "hush" not in repr((parse_provider("api", TABLE), exchange))
