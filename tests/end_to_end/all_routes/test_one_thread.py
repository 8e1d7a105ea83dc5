"""One Codex thread visits all six routes and comes back, with reasoning, calls and an image from each."""

import contextlib

import pytest

from tests.harness.chatgpt import OPENAI_MODEL, PLAN_MODEL, plan_provider, responses_provider, signed_in
from tests.harness.claude import claude_provider
from tests.harness.coding_task import shell
from tests.harness.copilot import copilot_provider
from tests.harness.items import png
from tests.harness.providers import CHAT_MODEL, CLAUDE_MODEL
from tests.standins import claude_plan, copilot
from tests.standins.issuer import Issuer
from tests.standins.responses import PLAN, ResponsesStandIn
from tests.standins.script import Call, Reply, Think


@pytest.fixture
def six_routes(new_gateway, providers, anthropic, chat, tmp_path):
    """Yield the gateway, and the stand-in behind each of its six models."""
    with contextlib.ExitStack() as stack:
        issuer = stack.enter_context(Issuer())
        others = ResponsesStandIn(), ResponsesStandIn(PLAN, issuer=issuer), claude_plan.ClaudePlanStandIn()
        openai, chatgpt, claude, github = map(stack.enter_context, (*others, copilot.CopilotStandIn()))
        providers |= {
            "openai": responses_provider(openai, tmp_path),
            "chatgpt": plan_provider(chatgpt),
            "claude": claude_provider(claude, tmp_path),
            "copilot": copilot_provider(github, tmp_path),
        }
        assert len({table["type"] for table in providers.values()}) == 6
        gateway = signed_in(new_gateway({"providers": providers}, clis=["codex"]), issuer).start()
        standins = {
            CLAUDE_MODEL: anthropic,
            OPENAI_MODEL: openai,
            f"claude/{claude_plan.OPUS}": claude,
            PLAN_MODEL: chatgpt,
            f"copilot/{copilot.GPT}": github,
            CHAT_MODEL: chat,
        }
        yield gateway, standins


def script_for(stop, picture):
    patch = f"*** Begin Patch\n*** Add File: stop-{stop}.txt\n+visited\n*** End Patch\n"
    calls = shell(f"echo result-{stop}-end | tr a-z A-Z"), Call("view_image", {"path": str(picture)})
    return (
        Reply(Think(f"Thought {stop}."), "Looking.", *calls),
        Reply(Think("Leave a note."), Call("apply_patch", patch)),
        Reply(Think("That is all."), f"Answer {stop}."),
    )


def test_one_thread_goes_through_all_six_routes_and_back(six_routes, new_codex):
    gateway, standins = six_routes
    codex = new_codex(gateway)
    picture = codex.workspace / "logo.png"
    picture.write_bytes(png())
    models = list(standins)
    journey = models + models[-2::-1]

    with codex.app_server() as server:
        thread = server.start_thread(journey[0])
        for stop, model in enumerate(journey):
            standin = standins[model]
            standin.queue(*script_for(stop, picture))

            turn = thread.turn(f"Question {stop}.", model=model, effort="medium", summary="auto")

            assert standin.refusals == [], model
            assert turn.answer == f"Answer {stop}."
            assert (codex.workspace / f"stop-{stop}.txt").read_text() == "visited\n"
            sent = standin.requests[-1]
            for earlier in range(stop):
                for words in (f"Question {earlier}.", f"RESULT-{earlier}-END", f"Answer {earlier}."):
                    assert sent.text.count(words) == 1, f"{model} did not get {words} once"
            assert len(standin.images(sent)) == stop + 1, model

    assert sum(len(standin.requests) for standin in standins.values()) == 3 * len(journey)
    assert gateway.telemetry("request_failed") == []
