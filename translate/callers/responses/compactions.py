"""What to tell the user when Codex cannot compact a chat, because its model is out of reach.

After a switch to a smaller context window, Codex compacts with the old model before each new turn. So picking another
model brings the same failure back for ever. Only a manual compaction runs on the model that was picked.
"""

from translate.core.failures import Code, Failure
from translate.core.turn import Thread

_OUT_OF_REACH = {
    Code.USAGE_LIMIT_REACHED,
    Code.INSUFFICIENT_QUOTA,
    Code.DAILY_CAP_REACHED,
    Code.LOGIN_REQUIRED,
    Code.CLI_UNAVAILABLE,
    Code.MODEL_NOT_FOUND,
}
_WAY_OUT = (
    "Codex was compacting this chat, which it may do with the previous model even after a switch. "
    "To go on with another model: pick it with /model, then run /compact, then send your message again."
)


def with_way_out(failure: Failure, thread: Thread) -> Failure:
    """Add the steps that free a chat, if this failure would otherwise hold it."""
    if thread.kind != "compaction" or failure.code not in _OUT_OF_REACH:
        return failure
    return Failure(
        failure.code,
        f"{failure.message} {_WAY_OUT}",
        retry_after=failure.retry_after,
        upstream_code=failure.upstream_code,
        plain_http=failure.plain_http,
    )
