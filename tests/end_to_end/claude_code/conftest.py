"""The real Claude Code in front of one gateway that has the four routes which serve it."""

import contextlib

import pytest

from tests.harness.chatgpt import OPENAI_MODEL, responses_provider
from tests.harness.claude_code import ClaudeCode
from tests.harness.copilot import CopilotCli
from tests.harness.gateway import Gateway
from tests.harness.providers import CLAUDE_MODEL, anthropic_provider, chat_provider
from tests.harness.routes import COPILOT_MODEL
from tests.standins.anthropic import AnthropicStandIn
from tests.standins.chat import DIALECTS, ChatStandIn
from tests.standins.copilot import CopilotStandIn
from tests.standins.responses import ResponsesStandIn

# DeepSeek takes only text, and refuses a tool round whose reasoning does not come back.
DEEPSEEK_MODEL = f"deepseek/{DIALECTS['deepseek'].model}"
MODELS = {"chat": DEEPSEEK_MODEL, "responses": OPENAI_MODEL, "anthropic": CLAUDE_MODEL, "copilot": COPILOT_MODEL}

on_each_route = pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)


@pytest.fixture(scope="package")
def all_standins():
    with contextlib.ExitStack() as stack:
        standins = ChatStandIn("deepseek"), ResponsesStandIn(), AnthropicStandIn(), CopilotStandIn()
        yield dict(zip(MODELS.values(), map(stack.enter_context, standins), strict=True))


@pytest.fixture(scope="package")
def copilot_cli(all_standins, tmp_path_factory):
    return CopilotCli(all_standins[COPILOT_MODEL], tmp_path_factory.mktemp("copilot"))


@pytest.fixture(scope="package")
def gateway(all_standins, copilot_cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("four-routes")
    providers = {
        "deepseek": chat_provider(all_standins[DEEPSEEK_MODEL], folder),
        "openai": responses_provider(all_standins[OPENAI_MODEL], folder),
        "api": anthropic_provider(all_standins[CLAUDE_MODEL], folder),
        "copilot": copilot_cli.provider(),
    }
    with Gateway(folder, {"providers": providers}) as gateway:
        yield gateway.start()


@pytest.fixture
def standins(all_standins):
    """The stand-ins by model. A request that one of them refuses fails the test."""
    for standin in all_standins.values():
        standin.reset()
    yield all_standins
    assert [refusal for standin in all_standins.values() for refusal in standin.refusals] == []


@pytest.fixture
def claude(gateway, tmp_path):
    return ClaudeCode(tmp_path, gateway)
