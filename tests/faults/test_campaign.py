"""Over two thousand requests to one server process, on all six routes, while most things go wrong."""

import random
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from tests.faults.process import MIB, Watched
from tests.faults.trials import UPSTREAM_FAULTS, Trials
from tests.harness.chatgpt import signed_in
from tests.harness.programs import eventually
from tests.harness.routes import CLI_MODELS, HTTP_MODELS, six_routes

AT_ONCE = 16
LEDGER_FILES = 3
MEMORY_SLACK = 16 * MIB  # The allocator keeps some of what was freed. The requests carry 40 MiB in all.


class Campaign:
    """`count` is the number of HTTP requests so far."""

    def __init__(self, trials, watched):
        self.count = 0
        self._trials = trials
        self._watched = watched
        self._random = random.Random(0)

    def run(self, trials, beside=()):
        """`trials` run many at once and in no order, and those of `beside` one after the other meanwhile."""
        self._random.shuffle(trials)
        with ThreadPoolExecutor(AT_ONCE) as pool:
            running = [pool.submit(trial) for trial in trials]
            for trial in beside:
                trial()
            for outcome in running:
                outcome.result()
        self.count += sum(trial.func != self._trials.not_http for trial in [*trials, *beside])

    def http_mix(self):
        trials = self._trials
        kinds = [trials.streamed_answer, trials.plain_answer, trials.slow_reader, trials.hang_up]
        kinds += [trials.broken_json, trials.not_http, trials.reset_while_sending]
        for kind in (trials.streamed_fault, trials.plain_fault):
            kinds += [partial(kind, fault=fault) for fault in UPSTREAM_FAULTS]
        return [partial(kind, model) for kind in kinds for model in HTTP_MODELS]

    def cli_mix(self):
        trials = self._trials
        killed = partial(trials.killed_cli, find_processes=self._watched.cli_processes)
        kinds = [killed, trials.streamed_answer, trials.hang_up, partial(trials.streamed_fault, fault="overflow")]
        return [partial(kind, model) for kind in kinds for model in CLI_MODELS]


@pytest.mark.timeout(400)
def test_every_request_ends_truthfully_and_leaves_nothing_behind(new_gateway, tmp_path):
    with six_routes(tmp_path) as routes:
        config = {"providers": routes.providers}
        gateway = signed_in(new_gateway(config), routes.issuer).start()
        trials, watched = Trials(gateway, routes.standins), Watched(gateway)
        campaign = Campaign(trials, watched)
        descriptors_at_start = watched.descriptors()

        campaign.run(campaign.http_mix(), beside=campaign.cli_mix())
        memory_when_warm = watched.memory()

        campaign.run(campaign.http_mix() * 13, beside=campaign.cli_mix())
        with watched.locked_ledger():
            campaign.run(campaign.http_mix() * 3)
        eventually(lambda: len(gateway.ledger()) == campaign.count, "one row for each request")
        with watched.full_disk():
            campaign.run(campaign.http_mix() * 4, beside=[partial(trials.cli_without_a_disk, m) for m in CLI_MODELS])
        gateway.configure(config | {"upstreamSilenceSeconds": 0.5})
        campaign.run([partial(trials.stall, model) for model in HTTP_MODELS] * 12)
        gateway.configure(config)
        campaign.run([], beside=[partial(trials.streamed_answer, model) for model in routes.standins])

        assert campaign.count >= 2000
        assert [standin.refusals for standin in routes.standins.values()] == [[]] * 6
        eventually(lambda: gateway.ledger()[-1]["route"] == "chat-completions", "the ledger to be written again")
        eventually(lambda: not (watched.cli_processes() or watched.folders()), "every CLI and its folder to go")
        assert gateway.status()["requests"] == 0
        eventually(lambda: watched.descriptors() <= descriptors_at_start + LEDGER_FILES, "every connection to close")
        assert watched.memory() < memory_when_warm + MEMORY_SLACK
        assert "Traceback" not in gateway.log()
