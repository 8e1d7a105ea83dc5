"""All six routes, each with its stand-in."""

import contextlib
from dataclasses import dataclass

from tests.harness.chatgpt import OPENAI_MODEL, PLAN_MODEL, plan_provider, responses_provider
from tests.harness.claude import claude_provider
from tests.harness.copilot import CopilotCli
from tests.harness.providers import CHAT_MODEL, CLAUDE_MODEL, both_providers
from tests.standins import claude_plan, copilot
from tests.standins.anthropic import AnthropicStandIn
from tests.standins.chat import ChatStandIn
from tests.standins.issuer import Issuer
from tests.standins.responses import PLAN, ResponsesStandIn

CLAUDE_PLAN_MODEL = f"claude/{claude_plan.OPUS}"
COPILOT_MODEL = f"copilot/{copilot.GPT}"
HTTP_MODELS = CLAUDE_MODEL, CHAT_MODEL, OPENAI_MODEL, PLAN_MODEL
CLI_MODELS = CLAUDE_PLAN_MODEL, COPILOT_MODEL


@dataclass
class Routes:
    """`providers` are tables of gateway.toml, and `standins` are by model. Sign in to `issuer` for the ChatGPT plan."""

    providers: dict
    standins: dict
    issuer: Issuer


@contextlib.contextmanager
def six_routes(folder, **copilot_options):
    with contextlib.ExitStack() as stack:
        issuer = stack.enter_context(Issuer())
        standins = {
            CLAUDE_MODEL: AnthropicStandIn(),
            OPENAI_MODEL: ResponsesStandIn(),
            CLAUDE_PLAN_MODEL: claude_plan.ClaudePlanStandIn(),
            PLAN_MODEL: ResponsesStandIn(PLAN, issuer=issuer),
            COPILOT_MODEL: copilot.CopilotStandIn(),
            CHAT_MODEL: ChatStandIn(),
        }
        anthropic, openai, claude, chatgpt, github, chat = map(stack.enter_context, standins.values())
        providers = both_providers(anthropic, chat, folder) | {
            "openai": responses_provider(openai, folder),
            "chatgpt": plan_provider(chatgpt),
            "claude": claude_provider(claude, folder),
            "copilot": CopilotCli(github, folder, **copilot_options).provider(),
        }
        assert len({table["type"] for table in providers.values()}) == 6
        yield Routes(providers, standins, issuer)
