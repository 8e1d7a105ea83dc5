"""One gateway serves most of these tests, with a provider for each way to run the CLI.

A test that stops the gateway, or changes its settings or its environment, makes its own with `new_site`.
"""

import itertools

import pytest

from tests.end_to_end.claude.site import Site
from tests.harness.claude import ClaudeCli
from tests.harness.gateway import Gateway
from tests.standins.claude_plan import ClaudePlanStandIn

PROVIDERS = {
    "live": {},
    "oneshot": {"mode": "oneshot"},
    "json": {"mode": "replay", "replayFormat": "json"},
    "one-seat": {"max": 1},
    "impatient": {"toolWaitMinutes": 0.002},
    "watchful": {"env": {"CLAUDE_BYTE_STREAM_IDLE_TIMEOUT_MS": "1"}},  # The CLI raises this to ten seconds.
}
HOST_TIME_ZONE = "JST-9"


@pytest.fixture(scope="package")
def shared_plan():
    with ClaudePlanStandIn() as standin:
        yield standin


@pytest.fixture
def plan(shared_plan):
    shared_plan.reset()
    yield shared_plan
    assert shared_plan.refusals == []


@pytest.fixture(scope="package")
def shared_site(shared_plan, tmp_path_factory):
    folder = tmp_path_factory.mktemp("claude-site")
    cli = ClaudeCli(shared_plan, folder)
    providers = {name: cli.provider(**settings) for name, settings in PROVIDERS.items()}
    with Gateway(folder, {"providers": providers}, env={"TZ": HOST_TIME_ZONE}, clis=["codex"]) as gateway:
        yield Site(gateway.start(), cli, shared_plan)


@pytest.fixture
def site(shared_site, plan):
    return shared_site.from_now_on()


@pytest.fixture
def codex(new_codex, site):
    return new_codex(site.gateway)


@pytest.fixture(params=["live", "oneshot"])
def mode(request):
    """The name of the shared provider that runs in this mode."""
    return request.param


@pytest.fixture
def new_site(plan, new_gateway, tmp_path):
    """Start a gateway with one provider, `live`."""
    numbers = itertools.count(1)

    def make(gateway_env=None):
        cli = ClaudeCli(plan, tmp_path / f"claude-{next(numbers)}")
        config = {"providers": {"live": cli.provider()}}
        return Site(new_gateway(config, env=gateway_env).start(), cli, plan)

    return make
