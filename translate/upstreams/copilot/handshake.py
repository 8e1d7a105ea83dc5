"""What the CLI says about itself before any prompt: its protocol, its login, and the plan's models and quota."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime

from msgspec import Struct

from translate.core.failures import Failure
from translate.core.limits import MONTH, Limit
from translate.core.models import TEXT_ONLY, WITH_IMAGES, ModelInfo, Models, positive
from translate.stages.validate.request import checked_effort
from translate.upstreams.copilot import errors
from translate.upstreams.copilot.rpc import Message, Request, decode
from translate.upstreams.copilot.wire import Data, Quotas
from translate.upstreams.sessions.request import SessionRequest

PROTOCOL = 3
CONNECT = Request("connect")
LOGIN_STATUS = Request("auth.getStatus")
LOGIN_ERRORS = Request("account.getCurrentAuth")
LIST_MODELS = Request("models.list")
GET_QUOTA = Request("account.getQuota")

_USUAL_EFFORT = "medium"
_REFUSED = re.compile(r"\b40[13]\b")


class _Greeting(Data, frozen=True):
    protocol_version: int | None = None


class _Login(Data, frozen=True):
    is_authenticated: bool = False
    login: str | None = None


class _LoginErrors(Data, frozen=True):
    auth_errors: tuple[str, ...] = ()


class _Supports(Struct, frozen=True):
    vision: bool = False


class _Limits(Struct, frozen=True):
    max_prompt_tokens: int | None = None
    max_context_window_tokens: int | None = None
    max_output_tokens: int | None = None


class _Capabilities(Struct, frozen=True):
    supports: _Supports = _Supports()
    limits: _Limits = _Limits()


class _Policy(Struct, frozen=True):
    state: str = "enabled"


class _Row(Data, frozen=True):
    id: str
    name: str | None = None
    policy: _Policy | None = None
    capabilities: _Capabilities = _Capabilities()
    supported_reasoning_efforts: tuple[str, ...] = ()
    default_reasoning_effort: str | None = None


class _Listing(Struct, frozen=True):
    models: list[_Row]


def check_protocol(reply: Message) -> None:
    if decode(reply.result, _Greeting).protocol_version != PROTOCOL:
        raise errors.unsupported()


def is_signed_in(reply: Message) -> bool:
    """Return whether the CLI has a login that GitHub accepts.

    A token from the provider's `env` reads as authenticated even when GitHub has refused it, but has no login.
    """
    status = decode(reply.result, _Login)
    return status.is_authenticated and bool(status.login)


def login_failure(reply: Message) -> Failure:
    """Return why the CLI is not signed in.

    The status alone does not tell a refused login from one that could not be checked.
    """
    problems = decode(reply.result, _LoginErrors).auth_errors
    return errors.signed_out() if not problems or any(map(_REFUSED.search, problems)) else errors.github_down()


def read_models(reply: Message) -> Models:
    """Return the enabled models. `auto` is left out, because it would let GitHub choose the model."""
    if reply.error:
        raise errors.signed_out() if _REFUSED.search(reply.error.message) else errors.github_down()
    rows = decode(reply.result, _Listing).models
    return {row.id: _info(row) for row in rows if row.id != "auto" and (row.policy or _Policy()).state == "enabled"}


def check_offered(request: SessionRequest, models: Models) -> None:
    """Raise unless the plan offers the request's model and effort.

    The CLI itself would open a session for a disabled model or a wrong effort, and fail its first turn.
    """
    target = request.turn.target
    if target.model not in models:
        raise errors.model_not_enabled()
    checked_effort(request.options.effort, target.slug, models[target.model].reasoning_efforts)


def limits_after(failure: Failure, known: Sequence[Limit]) -> list[Limit]:
    """Return the known quota as spent, if the failure says that it is. The CLI reports no quota with a refusal."""
    is_spent = failure.upstream_code == "quota_exceeded"
    return [Limit(limit.window_minutes, 100, limit.resets_at) for limit in known if is_spent]


def limits_in(quotas: Quotas) -> list[Limit]:
    quota = quotas.quota_snapshots.get("premium_interactions")
    if quota is None or quota.is_unlimited_entitlement or quota.remaining_percentage is None:
        return []
    return [Limit(MONTH, round(100 - quota.remaining_percentage, 1), _unix_time(quota.reset_date))]


def _info(row: _Row) -> ModelInfo:
    """Describe a model. The service limits a prompt to `max_prompt_tokens`, so that is Codex's context window."""
    limits, efforts = row.capabilities.limits, row.supported_reasoning_efforts
    defaults = (effort for effort in (row.default_reasoning_effort, _USUAL_EFFORT, *efforts) if effort in efforts)
    return ModelInfo(
        display_name=row.name,
        context_window=positive(limits.max_prompt_tokens) or positive(limits.max_context_window_tokens),
        max_output_tokens=positive(limits.max_output_tokens),
        input_modalities=WITH_IMAGES if row.capabilities.supports.vision else TEXT_ONLY,
        reasoning_efforts=efforts,
        default_reasoning_effort=next(defaults, None),
        service_tiers=(),
    )


def _unix_time(text: str | None) -> int | None:
    try:
        moment = datetime.fromisoformat(text or "")
    except ValueError:
        return None
    return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
