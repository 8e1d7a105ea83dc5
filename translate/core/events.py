"""The events into which every upstream's answer is read. A reader raises a Failure instead of reporting one."""

from collections.abc import Sequence
from typing import Protocol, TypeVar

from msgspec import Struct
from msgspec.structs import force_setattr

from translate.core.jsontext import Json

M = TypeVar("M", contravariant=True)

_LARGEST_COUNT = 10**12


class TextStart(Struct, frozen=True):
    """The start of a message. A reader may leave it out."""

    fields: Json = {}  # Fields of a Responses message that pass through, such as `id` and `phase`.


class TextDelta(Struct, frozen=True, gc=False):
    """The next piece of a message's text."""

    text: str


class TextEnd(Struct, frozen=True):
    """The end of a message."""

    fields: Json = {}
    annotations: list[Json] = []


class ReasoningDelta(Struct, frozen=True, gc=False):
    """The next piece of a reasoning summary."""

    text: str


class ReasoningBreak(Struct, frozen=True):
    """A break in a reasoning summary: the next delta begins a new part of it."""


class ReasoningEnd(Struct, frozen=True):
    """The end of a reasoning item."""

    sealed: str | None = None  # Opaque state for the caller to bring back; see `translate.upstreams.seal`.


class CallMade(Struct, frozen=True):
    """A whole tool call as the upstream made it, not yet checked."""

    call_id: str
    name: str
    input: str
    namespace: str | None = None  # Only Responses upstreams set this field and the next two.
    custom: bool = False
    fields: Json = {}


class HostedItem(Struct, frozen=True):
    """A finished Responses item, such as a web search, that the upstream ran itself."""

    item: Json


class Usage(Struct, frozen=True):
    """What the request has used so far."""

    input_tokens: int = 0  # The whole context, cache reads and writes included.
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0
    reasoning_tokens: int = 0
    credits: float | None = None  # Copilot's own unit.
    dollars: float | None = None  # The cost, if the upstream states it.
    cache_write_1h_tokens: int = 0  # The part of the writes that is kept for an hour.
    cache_reported: bool = False  # The upstream gave a count of cached tokens, even if that was zero.
    served_model: str | None = None  # The upstream's name for the model that answered.
    extra_usage: bool = False  # A plan served the request as paid extra usage.
    searches: int = 0  # Web searches that are billed apart from the tokens.

    def __post_init__(self) -> None:
        """Set an absurd count to zero. Otherwise Codex would repeat the request, and the ledger would lose its row."""
        for name in ("input_tokens", "cached_tokens", "cache_write_tokens", "output_tokens", "reasoning_tokens"):
            if not 0 <= getattr(self, name) <= _LARGEST_COUNT:
                force_setattr(self, name, 0)
        force_setattr(self, "input_tokens", max(self.input_tokens, self.cached_tokens))
        # Each part must fit in its whole, or the request could not be priced.
        force_setattr(self, "cache_write_tokens", min(self.cache_write_tokens, self.input_tokens - self.cached_tokens))
        force_setattr(self, "cache_write_1h_tokens", min(self.cache_write_1h_tokens, self.cache_write_tokens))


class Finished(Struct, frozen=True):
    """The successful end of an answer."""

    tier: str = "default"  # The service tier that was served.
    end_turn: bool | None = None
    at_output_limit: bool = False  # Only for a caller whose protocol counts that as an end. For others it is a failure.
    stop_sequence: str | None = None  # The one at which the upstream stopped, if it says so.


Event = (
    TextStart
    | TextDelta
    | TextEnd
    | ReasoningDelta
    | ReasoningBreak
    | ReasoningEnd
    | CallMade
    | HostedItem
    | Usage
    | Finished
)


class AnswerReader(Protocol[M]):
    """A state machine over one upstream answer. It takes one message, and gives zero or more events."""

    @property
    def usage(self) -> Usage:
        """What the upstream has reported so far, which counts also when the request fails."""

    def read(self, message: M, /) -> Sequence[Event]: ...


class Reader(AnswerReader[bytes], Protocol):
    """The reader of a route that is served over HTTP. Each message is the data of one server-sent event."""

    def end(self) -> Sequence[Event]:
        """Note that the stream has ended before `Finished`."""
