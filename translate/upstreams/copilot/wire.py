"""The parts of the CLI's events that the gateway reads."""

from msgspec import Raw, Struct


class Data(Struct, frozen=True, rename="camel"):
    """Unknown fields are skipped."""


class MessageStart(Data, frozen=True):
    message_id: str
    phase: str | None = None


class MessageDelta(Data, frozen=True):
    message_id: str
    delta_content: str


class ReasoningDelta(Data, frozen=True):
    reasoning_id: str
    delta_content: str


class CallDelta(Data, frozen=True):
    tool_call_id: str
    input_delta: str = ""


class ToolRequest(Data, frozen=True):
    tool_call_id: str
    name: str
    arguments: Raw = Raw(b"{}")


class AssistantMessage(Data, frozen=True):
    message_id: str
    content: str = ""
    tool_requests: list[ToolRequest] = []


class PendingCall(Data, frozen=True):
    """The CLI takes the call's result under `request_id`."""

    request_id: str
    tool_call_id: str
    tool_name: str


class Quota(Data, frozen=True):
    remaining_percentage: float | None = None
    is_unlimited_entitlement: bool = False
    reset_date: str | None = None


class Quotas(Data, frozen=True):
    quota_snapshots: dict[str, Quota] = {}


class Charge(Data, frozen=True):
    total_nano_aiu: float | None = None


class ModelProvider(Data, frozen=True):
    kind: str = "copilot"


class CallUsage(Quotas, frozen=True):
    """`input_tokens` includes cache reads and writes, for every vendor's models."""

    model: str | None = None
    provider: ModelProvider = ModelProvider()
    is_byok: bool = False
    is_auto: bool = False
    api_endpoint: str = ""
    finish_reason: str | None = None
    num_tool_calls: int | None = None
    tool_counts: dict[str, int] = {}
    input_tokens: int | None = None
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0
    reasoning_tokens: int = 0
    copilot_usage: Charge = Charge()


class CallFinished(Data, frozen=True):
    outcome: str = "success"


class CallResult(Data, frozen=True):
    result: str = "success"


class CallFailure(Data, frozen=True):
    """One failed attempt. `error_message` is the upstream's error object, as JSON text."""

    status_code: int | None = None
    error_code: str | None = None
    error_message: str = ""
    failure_kind: str = "api"


class SessionError(Data, frozen=True):
    error_type: str = "query"
    error_code: str | None = None
    message: str = ""


class ModelChange(Data, frozen=True):
    new_model: str
    provider_id: str | None = None


class Idle(Data, frozen=True):
    aborted: bool = False
