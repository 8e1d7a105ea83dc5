"""The parts of the CLI's events that the gateway reads."""

from msgspec import Raw, Struct


class Data(Struct, frozen=True, rename="camel"):
    """The base of the CLI's payloads, whose names are in camel case. Unknown fields are skipped."""


class MessageStart(Data, frozen=True):
    """The start of an assistant message."""

    message_id: str
    phase: str | None = None


class MessageDelta(Data, frozen=True):
    """A piece of a message's text."""

    message_id: str
    delta_content: str


class ReasoningDelta(Data, frozen=True):
    """A piece of the model's reasoning."""

    reasoning_id: str
    delta_content: str


class CallDelta(Data, frozen=True):
    """A piece of a tool call's arguments."""

    tool_call_id: str
    input_delta: str = ""


class ToolRequest(Data, frozen=True):
    """A tool call inside a finished message."""

    tool_call_id: str
    name: str
    arguments: Raw = Raw(b"{}")


class AssistantMessage(Data, frozen=True):
    """A finished message, which repeats what was streamed."""

    message_id: str
    content: str = ""
    tool_requests: list[ToolRequest] = []


class PendingCall(Data, frozen=True):
    """A tool call that waits for its result."""

    request_id: str  # The CLI takes the result under this id.
    tool_call_id: str
    tool_name: str


class Quota(Data, frozen=True):
    """What is left of one of the plan's allowances."""

    remaining_percentage: float | None = None
    is_unlimited_entitlement: bool = False
    reset_date: str | None = None


class Quotas(Data, frozen=True):
    """The plan's allowances, by name."""

    quota_snapshots: dict[str, Quota] = {}


class Charge(Data, frozen=True):
    """The cost of a model call, in billionths of a credit."""

    total_nano_aiu: float | None = None


class ModelProvider(Data, frozen=True):
    """The service that answered a model call."""

    kind: str = "copilot"


class CallUsage(Quotas, frozen=True):
    """The report on a finished model call."""

    model: str | None = None
    provider: ModelProvider = ModelProvider()
    is_byok: bool = False
    is_auto: bool = False
    api_endpoint: str = ""
    finish_reason: str | None = None
    num_tool_calls: int | None = None
    tool_counts: dict[str, int] = {}
    input_tokens: int | None = None  # It includes cache reads and writes, for every vendor's models.
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0
    reasoning_tokens: int = 0
    copilot_usage: Charge = Charge()


class CallFinished(Data, frozen=True):
    """The end of one attempt at a model call."""

    outcome: str = "success"


class CallResult(Data, frozen=True):
    """The end of a model call, after any retries."""

    result: str = "success"


class CallFailure(Data, frozen=True):
    """One failed attempt at a model call."""

    status_code: int | None = None
    error_code: str | None = None
    error_message: str = ""  # The upstream's error object, as JSON text.
    failure_kind: str = "api"


class SessionError(Data, frozen=True):
    """The error that ends a turn."""

    error_type: str = "query"
    error_code: str | None = None
    message: str = ""


class ModelChange(Data, frozen=True):
    """A notice that the session has changed its model."""

    new_model: str
    provider_id: str | None = None


class Idle(Data, frozen=True):
    """A notice that the session has stopped working."""

    aborted: bool = False
