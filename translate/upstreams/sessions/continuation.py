"""Decides whether a request continues what a session has seen, and finds the new items: the tail.

Reasoning plays no part in the comparison: a live session has the model's own, whatever the caller kept. The same
goes for the arguments of a call that the session delivered, which a caller may re-space or fill in with defaults.
"""

import enum
from collections.abc import Sequence

from msgspec import Struct

from translate.core.conversation import Call, Message, Options, Reasoning, Result, is_blank, is_from_model, text_of
from translate.stages.render_blocks import Shown
from translate.upstreams.sessions.request import SessionRequest


class Reason(enum.StrEnum):
    """Why a request got a new session. The ledger and the telemetry record it."""

    NEW = "new"
    STANDALONE = "standalone"
    # The request did not continue the thread's session.
    COMPACTED = "window_changed"
    FINGERPRINT_CHANGED = "fingerprint_changed"
    PREFIX_DIVERGED = "prefix_diverged"
    UNEXPECTED_TAIL = "unexpected_tail"
    LARGE_TOOL_RESULT = "large_tool_result"
    # That session had ended.
    FAILED = "failed"
    INTERRUPTED = "interrupted"
    STOPPED = "stopped"  # To keep the CLI from inferring on its own.
    SESSION_DEAD = "session_dead"
    EVICTED = "evicted"
    REAPED = "reaped"
    TOOL_WAIT_EXPIRED = "tool_wait_expired"
    RECONFIGURED = "reconfigured"


class SessionHistory(Struct, frozen=True):
    """What a live CLI has seen, with its items as hashes."""

    fingerprint: str
    compaction_number: str | None
    options: Options
    item_hashes: list[int]
    open_calls: frozenset[str]  # The ids of the calls that wait for a result.
    unconfirmed: int = 0  # The caller may have missed this many of the last items.
    own_calls: frozenset[int] = frozenset()  # The places in `item_hashes` of the calls that the session delivered.


class Step(Struct, frozen=True):
    """What a session must be sent to serve a request."""

    inputs: Sequence[int]  # The indices of the items to send as blocks.
    results: list[Result]  # The results for the session's waiting calls.
    earlier: Options | None  # The options of the session's previous request. A seed has none.
    item_hashes: list[int]
    own_calls: frozenset[int] = frozenset()


def seed(request: SessionRequest) -> Step:
    """Return the step that gives a new session the whole history."""
    item_hashes = [_hash_of(item) for item in request.items if _counts(item)] if request.live_thread else []
    return Step(range(len(request.items)), [], None, item_hashes)


def next_step(history: SessionHistory, request: SessionRequest) -> Step | Reason:
    """Return the tail, or why the session has to start over."""
    if request.turn.thread.compaction_number != history.compaction_number:
        return Reason.COMPACTED
    if request.fingerprint != history.fingerprint:
        return Reason.FINGERPRINT_CHANGED
    indices = [index for index, item in enumerate(request.items) if _counts(item)]
    item_hashes = [_hash_of(request.items[index], is_own=n in history.own_calls) for n, index in enumerate(indices)]
    shared = _shared_length(history.item_hashes, item_hashes)
    if shared < len(history.item_hashes) - history.unconfirmed:
        return Reason.PREFIX_DIVERGED
    tail = [request.items[index] for index in indices[shared:]]
    results = [item for item in tail if isinstance(item, Result)]
    if not tail or any(map(is_from_model, tail)) or sorted(history.open_calls) != sorted(r.call_id for r in results):
        return Reason.UNEXPECTED_TAIL
    if not all(map(request.fits_tool_channel, results)):
        return Reason.LARGE_TOOL_RESULT
    if results and request.has_native_format and request.options.output_format != history.options.output_format:
        return Reason.FINGERPRINT_CHANGED
    inputs = [index for index in indices[shared:] if isinstance(request.items[index], Message)]
    own_calls = frozenset(place for place in history.own_calls if place < shared)
    return Step(inputs, results, history.options, item_hashes, own_calls)


def history_after(
    request: SessionRequest, step: Step, delivered: Sequence[Message | Call], *, interrupted: bool
) -> SessionHistory:
    """Return what a session has seen once its answer has been delivered."""
    counted = [item for item in delivered if _counts(item)]
    item_hashes = step.item_hashes + [_hash_of(item, is_own=True) for item in counted]
    own_calls = step.own_calls | {n for n, item in enumerate(counted, len(step.item_hashes)) if isinstance(item, Call)}
    open_calls = frozenset(item.call_id for item in delivered if isinstance(item, Call))
    unconfirmed = len(counted) if interrupted else 0
    compaction_number = request.turn.thread.compaction_number
    return SessionHistory(
        request.fingerprint, compaction_number, request.options, item_hashes, open_calls, unconfirmed, own_calls
    )


def _counts(item: Shown) -> bool:
    """Return whether an item takes part in the comparison of histories."""
    if isinstance(item, Message):
        return item.role != "assistant" or not is_blank(text_of(item.parts))
    return not isinstance(item, Reasoning)


def _hash_of(item: Shown, *, is_own: bool = False) -> int:
    """Hash an item. Python's own hash is keyed, 64 bits wide and fast, and these hashes never leave the process."""
    if isinstance(item, Call):
        return hash((item.call_id, item.namespace, item.name, None if is_own else item.input))
    if isinstance(item, Result):
        return hash(("result", item.call_id, item.parts))
    assert isinstance(item, Message)
    return hash((item.role, item.parts))


def _shared_length(first: list[int], second: list[int]) -> int:
    differences = (index for index, (one, other) in enumerate(zip(first, second, strict=False)) if one != other)
    return next(differences, min(len(first), len(second)))
