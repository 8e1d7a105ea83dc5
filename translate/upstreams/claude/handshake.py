"""What the CLI says about itself before any prompt: its version, who would pay, and its models."""

import re

import msgspec
from msgspec import Struct

from translate.core import jsontext
from translate.core.models import PRIORITY, WITH_IMAGES, ModelInfo
from translate.profiles.claude import known_model
from translate.upstreams.claude import PROGRAM, errors
from translate.upstreams.claude.lines import Outcome
from translate.upstreams.claude.tool_server import SERVER
from translate.upstreams.sessions import refusals

OLDEST_VERSION = "2.1.248"  # The first that can be told to leave @paths and /commands in a prompt alone.
INITIALIZE = {"subtype": "initialize", "sdkMcpServers": [SERVER]}
GET_SETTINGS = {"subtype": "get_settings"}
INTERRUPT = {"subtype": "interrupt", "cancel_queued": True}

_USUAL_EFFORT = "medium"
_SMALL_WINDOW = 200_000


class Account(Struct, rename="camel"):
    """The login that the CLI would bill."""

    subscription_type: str | None = None
    api_provider: str = "firstParty"
    api_key_source: str | None = None
    token_source: str | None = None


class Row(Struct, rename="camel"):
    """One entry of the CLI's model list."""

    value: str  # An alias, such as `opus`.
    resolved_model: str | None = None
    display_name: str | None = None
    description: str = ""
    supported_effort_levels: tuple[str, ...] = ()
    supports_fast_mode: bool = False

    @property
    def model(self) -> str:
        return self.resolved_model or self.value


class Greeting(Struct):
    """The CLI's answer to `initialize`."""

    claude_code_version: str | None = None
    account: Account = msgspec.field(default_factory=Account)
    models: list[Row] = []


def apply_settings(settings: jsontext.Json) -> jsontext.Json:
    return {"subtype": "apply_flag_settings", "settings": settings}


def read_greeting(outcome: Outcome) -> Greeting:
    if outcome.subtype != "success":
        raise refusals.start_failed(PROGRAM)
    try:
        return msgspec.json.decode(outcome.response, type=Greeting)
    except jsontext.UNREADABLE:
        raise refusals.unreadable(PROGRAM) from None


def check_version(text: str) -> None:
    found = re.search(r"\d{1,6}\.\d{1,6}\.\d{1,6}", text)
    if found and _numbers(found[0]) < _numbers(OLDEST_VERSION):
        raise errors.too_old(OLDEST_VERSION)


def check_account(account: Account) -> None:
    """Raise unless a Claude plan would pay.

    The token of `claude setup-token` is the plan's own, and reaches the CLI only through the provider's `env`.
    """
    has_foreign_token = account.token_source not in (None, "none", "claude.ai", "CLAUDE_CODE_OAUTH_TOKEN")
    if account.api_provider != "firstParty" or account.api_key_source not in (None, "none") or has_foreign_token:
        raise errors.would_bill_a_key()
    if not account.subscription_type and account.token_source in (None, "none"):
        raise errors.signed_out()


def distinct_rows(greeting: Greeting) -> list[Row]:
    """Return one row for each model, as aliases share models. The CLI's default is the first row, and stays first."""
    return list({row.model: row for row in greeting.models}.values())


def model_info(row: Row, settings: Outcome, learned_window: int | None) -> ModelInfo:
    """Describe the model of a row.

    The CLI reports a context window only after a turn. Until then a guess must err on the small side.
    """
    match jsontext.parse_object(bytes(settings.response)):
        case {"applied": {"effort": str(effort)}} if effort in row.supported_effort_levels:
            default_effort = effort
        case _:
            default_effort = _USUAL_EFFORT
    known = known_model(row.model).context_window if "-4-" not in row.model else None
    name = row.description.partition(" · ")[0] if " · " in row.description else row.display_name
    return ModelInfo(
        display_name=name,
        context_window=learned_window or known or _SMALL_WINDOW,
        input_modalities=WITH_IMAGES,
        reasoning_efforts=row.supported_effort_levels,
        default_reasoning_effort=default_effort,
        service_tiers=(PRIORITY,) if row.supports_fast_mode else (),
    )


def _numbers(version: str) -> list[int]:
    return list(map(int, version.split(".")))
