"""The driver of the claude-subscription route."""

import asyncio
import functools
import math
import time

from translate.core.config import ClaudeSubscription
from translate.core.models import Models, positive
from translate.core.turn import Target
from translate.upstreams.claude import PROGRAM, handshake, plan_limits
from translate.upstreams.claude.lines import Line, RateLimit, TurnResult
from translate.upstreams.sessions import refusals
from transport.host.home import Home
from transport.storage.listings import store_window, stored_windows
from transport.storage.plan_limits import PlanLimits
from transport.storage.recorder import Recorder
from transport.upstreams.claude.cli import ClaudeCli
from transport.upstreams.claude.session import ClaudeSession
from transport.upstreams.driver import Sink
from transport.upstreams.sessions.connection import START_SECONDS
from transport.upstreams.sessions.pool import Pool


class ClaudeDriver:
    """Serves requests through Claude Code sessions, and asks the CLI for its models."""

    def __init__(self, home: Home, pool: Pool, limits: PlanLimits, recorder: Recorder) -> None:
        self._home = home
        self._pool = pool
        self._limits = limits
        self._recorder = recorder
        self._extra_usage_until: dict[str, float] = {}  # By provider. A CLI tells of it once, after an answer.

    async def run(self, provider: ClaudeSubscription, sink: Sink) -> None:
        target = sink.translation.turn.target
        observe = functools.partial(self._observe, target)
        is_on_extra_usage = functools.partial(self._is_on_extra_usage, target.provider_id)
        start = functools.partial(ClaudeSession, self._home, observe, is_on_extra_usage)
        await self._pool.serve(sink.translation.render_session(), start, sink)

    async def discover(self, provider_id: str, provider: ClaudeSubscription, *, may_refresh: bool) -> Models:
        cli, windows, models = ClaudeCli(self._home), stored_windows(self._home, provider_id, provider), {}
        try:
            greeting = await cli.start(provider)
            async with asyncio.timeout(START_SECONDS):
                for row in handshake.distinct_rows(greeting):
                    await cli.ask(handshake.apply_settings({"model": row.value}))
                    settings = await cli.ask(handshake.GET_SETTINGS)
                    models[row.model] = handshake.model_info(row, settings, windows.get(row.model))
        except TimeoutError:
            raise refusals.start_failed(PROGRAM) from None
        finally:
            await cli.close()
        return models

    def _is_on_extra_usage(self, provider_id: str) -> bool:
        return time.time() < self._extra_usage_until.get(provider_id, 0)

    def _observe(self, target: Target, line: Line) -> None:
        """Store the plan's limits or the model's context window, if the line reports them."""
        if isinstance(line, RateLimit):
            info = line.rate_limit_info
            self._limits.report(target.provider_id, plan_limits.limits_in(info))
            self._extra_usage_until[target.provider_id] = (info.resets_at or math.inf) if info.is_using_overage else 0
        elif isinstance(line, TurnResult) and (usage := line.model_usage.get(target.model)):
            window = positive(usage.context_window)
            if window and window != target.info.context_window:
                self._recorder.later(functools.partial(store_window, self._home, target, window))
