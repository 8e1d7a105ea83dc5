"""Time limits that do not run while the machine sleeps or the process is stopped."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

OVERSLEPT_SECONDS = 1.0  # A timer that fires later than this was held up by a sleep.
_STEP_SECONDS = 0.5


@contextlib.asynccontextmanager
async def waking_timeout(seconds: float) -> AsyncIterator[None]:
    """Raise TimeoutError after so many seconds of being awake.

    A plain timeout fires at the moment of waking, before a reply that came meanwhile is read from its socket.
    """
    loop = asyncio.get_running_loop()

    async def count_down(left: float) -> None:
        while left > 0:
            step, start = min(left, _STEP_SECONDS), loop.time()
            await asyncio.sleep(step)
            if loop.time() - start < step + OVERSLEPT_SECONDS:
                left -= step
        timeout.reschedule(loop.time())

    async with asyncio.timeout(None) as timeout:
        counting = asyncio.create_task(count_down(seconds))
        try:
            yield
        finally:
            counting.cancel()
