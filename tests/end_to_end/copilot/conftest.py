"""One gateway serves the real Copilot CLI four ways: live and one-shot, by its npm command and by its runtime.

Both programs hold the same server. Most tests take the runtime, which starts fifty times faster.
"""

import functools

import pytest

from tests.end_to_end.copilot.support import LIVE, NPM_LIVE, NPM_ONESHOT, ONESHOT, thread_on
from tests.harness.copilot import CopilotCli, npm_launcher
from tests.harness.gateway import Gateway
from tests.standins.copilot import CopilotStandIn


@pytest.fixture(scope="package")
def shared_service():
    with CopilotStandIn() as standin:
        yield standin


@pytest.fixture
def service(shared_service):
    shared_service.reset()
    yield shared_service
    assert shared_service.refusals == []
    assert shared_service.tunnels == []


@pytest.fixture(scope="package")
def shared_cli(shared_service, tmp_path_factory):
    return CopilotCli(shared_service, tmp_path_factory.mktemp("copilot-runtime"))


@pytest.fixture
def cli(shared_cli):
    yield shared_cli
    shared_cli.stop_tampering()
    shared_cli.sign_in()


@pytest.fixture(scope="package")
def npm_cli(shared_service, tmp_path_factory):
    return CopilotCli(shared_service, tmp_path_factory.mktemp("copilot-npm"), program=npm_launcher)


@pytest.fixture(scope="package")
def gateway(shared_cli, npm_cli, tmp_path_factory):
    providers = {
        LIVE: shared_cli.provider(),
        ONESHOT: shared_cli.provider(mode="oneshot"),
        NPM_LIVE: npm_cli.provider(),
        NPM_ONESHOT: npm_cli.provider(mode="oneshot"),
    }
    with Gateway(tmp_path_factory.mktemp("copilot-gateway"), {"providers": providers}, clis=["codex"]) as gateway:
        yield gateway.start()


@pytest.fixture
def new_thread(gateway, service):
    return functools.partial(thread_on, gateway)


@pytest.fixture
def thread(new_thread):
    return new_thread()


@pytest.fixture
def own_cli(service, tmp_path):
    return CopilotCli(service, tmp_path)


@pytest.fixture
def own_gateway(new_gateway, own_cli):
    """Start a gateway whose only provider has these `copilotSessions`."""
    return lambda **sessions: new_gateway({"providers": {LIVE: own_cli.provider(**sessions)}}).start()
