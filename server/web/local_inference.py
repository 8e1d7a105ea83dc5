"""An inference on a local server, whose context window may have changed since it was last asked."""

from typing import Any

from translate.core.failures import Code, Failure
from translate.stages.validate.fit import Fit
from transport.registry import Registry
from transport.upstreams.driver import Driver, Sink


class LocalInference:
    """Stands between a driver and its sink, and asks the server for its window wherever a decision rests on it."""

    def __init__(self, sink: Sink, fit: Fit, registry: Registry) -> None:
        self.translation = sink.translation
        self._sink = sink
        self._fit = fit
        self._registry = registry
        self._target = sink.translation.turn.target
        self._checks_at_head = fit.server.cuts_prompts

    async def run(self, driver: Driver[Any]) -> None:
        if self._fit.refusal():
            await self._learn_window()
        try:
            await driver.run(self._target.provider, self)
        except Failure as failure:
            if failure.code is Code.CONTEXT_LENGTH_EXCEEDED:
                await self._learn_window()
            raise
        self._registry.refresh_after_turn(self._target)

    async def flush(self) -> None:
        """Pass output on. The first call follows the response's head, by when the server has loaded the model."""
        if self._checks_at_head:
            self._checks_at_head = False
            await self._learn_window()
            if refusal := self._fit.refusal():
                raise refusal
        await self._sink.flush()

    async def _learn_window(self) -> None:
        self._fit.window = await self._registry.served_window(self._target)
