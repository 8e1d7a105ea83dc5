"""One gateway with a provider of each Responses flavour, shared by the tests that leave its settings alone."""

import contextlib
from types import SimpleNamespace

import pytest

from tests.conftest import Route
from tests.harness.chatgpt import (
    OPENAI_MODEL,
    PLAIN_MODEL,
    PLAN_MODEL,
    LoginFile,
    plan_provider,
    responses_provider,
    signed_in,
)
from tests.harness.gateway import Gateway
from tests.harness.programs import is_installed
from tests.harness.providers import both_providers
from tests.standins.issuer import Issuer
from tests.standins.responses import API, PLAIN, PLAN, ResponsesStandIn


@pytest.fixture(scope="package")
def upstreams():
    with contextlib.ExitStack() as stack:
        issuer = stack.enter_context(Issuer())
        api, plan, plain = (stack.enter_context(ResponsesStandIn(kind, issuer=issuer)) for kind in (API, PLAN, PLAIN))
        yield SimpleNamespace(issuer=issuer, api=api, plan=plan, plain=plain)


@pytest.fixture(scope="package")
def gateway(upstreams, shared_standins, tmp_path_factory):
    folder = tmp_path_factory.mktemp("responses-gateway")
    providers = both_providers(*shared_standins, folder) | {
        "openai": responses_provider(upstreams.api, folder),
        "searching": responses_provider(upstreams.api, folder, webSearch=True),
        "chatgpt": plan_provider(upstreams.plan),
        "plain": responses_provider(upstreams.plain, folder),
    }
    with Gateway(folder, {"providers": providers}, clis=["codex"] if is_installed("codex") else []) as gateway:
        yield signed_in(gateway, upstreams.issuer).start()


@pytest.fixture
def issuer(upstreams):
    yield from _fresh_and_satisfied(upstreams.issuer)


@pytest.fixture
def login(gateway, issuer):
    """The shared gateway's credential file, just signed in."""
    file = LoginFile(gateway.home)
    file.sign_in(issuer)
    return file


@pytest.fixture
def plan(upstreams, login):
    yield from _fresh_and_satisfied(upstreams.plan)


@pytest.fixture
def api(upstreams):
    yield from _fresh_and_satisfied(upstreams.api)


@pytest.fixture
def plain(upstreams):
    yield from _fresh_and_satisfied(upstreams.plain)


def _fresh_and_satisfied(standin):
    standin.reset()
    yield standin
    assert standin.refusals == []


@pytest.fixture(params=[API, PLAN, PLAIN])
def route(request):
    return _route(request)


@pytest.fixture(params=[API, PLAN])
def gpt(request):
    """The routes that OpenAI itself serves."""
    return _route(request)


def _route(request):
    model = {API: OPENAI_MODEL, PLAN: PLAN_MODEL, PLAIN: PLAIN_MODEL}[request.param]
    return Route(request.getfixturevalue(request.param), model)
