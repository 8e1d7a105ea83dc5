"""Getting Codex to compact after an overflow, when it does not do so by itself.

On `context_length_exceeded` Codex takes the context's size to be the context window less all the tokens that the
thread has ever used. So only a young thread compacts at its next turn, and any other overflows again, for ever.
What always works is an empty response that reports a full context window and does not end the turn:
Codex compacts, and goes on.
"""

from translate.core.failures import Code, Failure
from translate.core.turn import Thread, Turn


class Overflows:
    """The threads that have been told of an overflow, and have not compacted since."""

    def __init__(self) -> None:
        self._told: dict[str, str] = {}

    def full_window(self, turn: Turn, failure: Failure) -> int | None:
        """Return the size to report in place of this failure, or None to report the failure.

        A size is never returned twice in a row, so that a thread which cannot be compacted stops instead of looping.
        """
        thread = turn.thread
        if failure.code is not Code.CONTEXT_LENGTH_EXCEEDED or thread.kind != "turn":
            return None
        if thread.id is None or thread.compaction_number is None:  # Only Codex counts its compactions.
            return None
        if self._told.pop(thread.id, None) == thread.compaction_number:
            return turn.target.info.context_window
        self._told[thread.id] = thread.compaction_number
        return None

    def forget(self, thread: Thread) -> None:
        """Note that a request of this thread has fitted, so that its next overflow is reported as a first one."""
        if thread.id and (thread.kind == "compaction" or not thread.is_aside):
            self._told.pop(thread.id, None)
