"""`stopOnCacheMisses`: which chats keep paying in full for a prompt that should have come from the cache."""

from collections.abc import Iterable

from msgspec import Struct

from translate.core import failures
from translate.core.failures import Failure
from translate.core.turn import Target, Thread
from translate.profiles.local_servers import local_server_of
from translate.records.accounting import SHORTEST_CACHE_SECONDS, Record, model_of

MISSES_THAT_STOP = 2
LARGE_MISS_TOKENS = 65_536
GOOD_SHARE = 0.75  # With this much of the earlier prompt read from the cache, the rest is new input.
MAX_THREADS = 1000


class _Last(Struct, frozen=True):
    """A thread's latest request."""

    record: Record
    compaction_number: str | None
    misses: int  # How many requests in a row have missed the cache, ending with this one.


class MissStop:
    """Follows each thread's use of the cache, by token counts alone."""

    def __init__(self) -> None:
        # These are models and not providers, because a router serves some models with a cache and some without.
        self._caching_models: set[str] = set()
        self._threads: dict[str, _Last] = {}

    def learn_caching(self, models: Iterable[str]) -> None:
        """Take the qualified names of models that have reported a cache read."""
        self._caching_models.update(models)

    def note(self, record: Record, thread: Thread) -> None:
        """Take a request that has ended. Taking it again changes nothing."""
        if record.cached_tokens:
            self._caching_models.add(model_of(record))
        if thread.id is None or (thread.is_aside and thread.kind != "compaction"):
            return
        if record.outcome == "failed" and not record.input_tokens:  # A throttle, say, tells nothing of the cache.
            return
        last = self._threads.get(thread.id)
        if last and record.started_at <= last.record.started_at:
            return
        misses = last.misses + 1 if last and _is_miss(last, record, thread) else 0
        self._threads.pop(thread.id, None)  # The thread that was used longest ago comes first.
        self._threads[thread.id] = _Last(record, thread.compaction_number, misses)
        if len(self._threads) > MAX_THREADS:
            del self._threads[next(iter(self._threads))]

    def refusal(self, target: Target, thread: Thread) -> Failure | None:
        """Return the failure that stops this request, if one does. A compaction is a way out, so it is let through."""
        last = self._threads.get(thread.id or "")
        if last is None or last.misses < MISSES_THAT_STOP or thread.is_aside or local_server_of(target):
            return None
        if not _continues(last, target.slug, thread) or target.slug not in self._caching_models:
            return None
        return failures.keeps_missing_cache(last.misses, last.record.input_tokens - last.record.cached_tokens)


def _is_miss(last: _Last, record: Record, thread: Thread) -> bool:
    """Whether a request paid for a large prompt in full, with no excuse."""
    before, uncached = last.record, record.input_tokens - record.cached_tokens
    excuses = (
        record.cached_tokens >= GOOD_SHARE * before.input_tokens,
        record.started_at - before.started_at >= SHORTEST_CACHE_SECONDS,
        {before.outcome, record.outcome} != {"completed"},  # A session is rebuilt after a cancel or a failure.
        "compaction" in (before.kind, record.kind),
        not _continues(last, model_of(record), thread),
    )
    return uncached >= LARGE_MISS_TOKENS and uncached > record.cached_tokens and not any(excuses)


def _continues(last: _Last, model: str, thread: Thread) -> bool:
    """Whether a request has the model and the history of the last one, without which it has no cache to hit."""
    return (model, thread.compaction_number) == (model_of(last.record), last.compaction_number)
