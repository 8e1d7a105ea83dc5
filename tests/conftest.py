"""Fixtures for tests that run the gateway as a process.

`gateway` is shared by a worker's tests and serves the `anthropic` and `chat` stand-ins. A test that changes
the configuration, or stops the server, makes its own with `new_gateway`.
"""

import contextlib
import itertools
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("tests.harness", "tests.end_to_end.claude.site")

from tests.harness.codex import Codex  # noqa: E402
from tests.harness.gateway import Gateway  # noqa: E402
from tests.harness.programs import is_installed  # noqa: E402
from tests.harness.providers import CHAT_MODEL, CLAUDE_MODEL, both_providers  # noqa: E402
from tests.standins.anthropic import AnthropicStandIn  # noqa: E402
from tests.standins.base import StandIn  # noqa: E402
from tests.standins.chat import ChatStandIn  # noqa: E402

# `tools/fuzz` picks the second profile. Neither has a rule that a busy machine could break.
settings.register_profile(
    "quick", max_examples=40, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("fuzz", settings.get_profile("quick"), max_examples=200, derandomize=False, print_blob=True)
settings.load_profile("quick")


@dataclass
class Route:
    standin: StandIn
    model: str


@pytest.fixture(scope="session")
def shared_standins():
    with AnthropicStandIn() as anthropic, ChatStandIn() as chat:
        yield anthropic, chat


@pytest.fixture
def anthropic(shared_standins):
    yield from _fresh_and_satisfied(shared_standins[0])


@pytest.fixture
def chat(shared_standins):
    yield from _fresh_and_satisfied(shared_standins[1])


def _fresh_and_satisfied(standin):
    standin.reset()
    yield standin
    assert standin.refusals == []


@pytest.fixture(params=["anthropic", "chat"])
def route(request):
    model = {"anthropic": CLAUDE_MODEL, "chat": CHAT_MODEL}[request.param]
    return Route(request.getfixturevalue(request.param), model)


@pytest.fixture(scope="session")
def gateway(shared_standins, tmp_path_factory):
    folder = tmp_path_factory.mktemp("shared-gateway")
    config = {"providers": both_providers(*shared_standins, folder)}
    with Gateway(folder, config, clis=["codex"] if is_installed("codex") else []) as gateway:
        yield gateway.start()


@pytest.fixture
def client(gateway):
    return gateway.client


@pytest.fixture
def providers(anthropic, chat, tmp_path):
    """The shared gateway's provider tables, for a test's own gateway."""
    return both_providers(anthropic, chat, tmp_path)


@pytest.fixture
def new_gateway(tmp_path):
    """Make a Gateway, not yet started, that ends with the test."""
    numbers = itertools.count(1)
    with contextlib.ExitStack() as stack:

        def make(config=None, **options):
            return stack.enter_context(Gateway(tmp_path / f"gateway-{next(numbers)}", config, **options))

        yield make


@pytest.fixture
def new_codex(tmp_path):
    numbers = itertools.count(1)
    return lambda gateway, **options: Codex(tmp_path / f"codex-{next(numbers)}", gateway, **options)


@pytest.fixture
def codex(new_codex, gateway):
    return new_codex(gateway)
