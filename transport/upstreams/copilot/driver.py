"""The driver of the copilot-subscription route."""

import functools

from translate.core.config import CopilotSubscription
from translate.core.failures import Failure
from translate.core.models import Models
from translate.upstreams.copilot import handshake, rpc
from translate.upstreams.copilot.wire import Quotas
from transport.host.home import Home
from transport.storage.plan_limits import PlanLimits
from transport.upstreams.copilot.cli import CopilotCli, starting
from transport.upstreams.copilot.session import CopilotSession
from transport.upstreams.copilot.spares import Spares
from transport.upstreams.driver import Sink
from transport.upstreams.sessions.pool import Pool


class CopilotDriver:
    """Serves requests through Copilot CLI sessions, and asks the CLI for its models and quotas."""

    def __init__(self, home: Home, pool: Pool, limits: PlanLimits) -> None:
        self._home = home
        self._pool = pool
        self._limits = limits
        self._spares = Spares(home, pool)

    async def run(self, provider: CopilotSubscription, sink: Sink) -> None:
        provider_id, model = sink.translation.turn.target.provider_id, sink.translation.turn.target.model
        report = functools.partial(self._report_quotas, provider_id)

        def new_session() -> CopilotSession:
            return CopilotSession(self._home, report, self._spares.take(provider_id, provider, model))

        try:
            await self._pool.serve(sink.translation.render_session(), new_session, sink)
        except Failure as failure:
            self._spares.drop(provider_id)  # They may share the cause, such as a login that was revoked.
            known = self._limits.by_provider.get(provider_id, ())
            self._limits.report(provider_id, handshake.limits_after(failure, known))
            raise
        # A start takes a second of processor time, so it comes after the answer.
        self._spares.refill(provider_id, provider)

    async def discover(self, provider_id: str, provider: CopilotSubscription, *, may_refresh: bool) -> Models:
        cli = CopilotCli(self._home)
        try:
            async with starting():
                models = await cli.start(provider)
                quotas = await cli.ask(handshake.GET_QUOTA)
        finally:
            await cli.close()
        self._report_quotas(provider_id, rpc.decode(quotas.result, Quotas))
        return models

    async def close(self) -> None:
        await self._spares.close()

    def _report_quotas(self, provider_id: str, quotas: Quotas) -> None:
        self._limits.report(provider_id, handshake.limits_in(quotas))
