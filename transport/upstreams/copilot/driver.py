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
from transport.upstreams.driver import Sink
from transport.upstreams.sessions.pool import Pool


class CopilotDriver:
    """Serves requests through Copilot CLI sessions, and asks the CLI for its models and quotas."""

    def __init__(self, home: Home, pool: Pool, limits: PlanLimits) -> None:
        self._home = home
        self._pool = pool
        self._limits = limits

    async def run(self, provider: CopilotSubscription, sink: Sink) -> None:
        provider_id = sink.translation.turn.target.provider_id
        report = functools.partial(self._report_quotas, provider_id)
        try:
            await self._pool.serve(sink.translation.render_session(), lambda: CopilotSession(self._home, report), sink)
        except Failure as failure:
            known = self._limits.by_provider.get(provider_id, ())
            self._limits.report(provider_id, handshake.limits_after(failure, known))
            raise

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

    def _report_quotas(self, provider_id: str, quotas: Quotas) -> None:
        self._limits.report(provider_id, handshake.limits_in(quotas))
