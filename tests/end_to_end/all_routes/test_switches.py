"""Real Codex changes model in mid-chat: the prompt is sent once, and a spent plan can be left behind."""

import json
import time

import pytest

from tests.harness.app_server import Thread
from tests.harness.chatgpt import signed_in
from tests.harness.gateway import Gateway
from tests.harness.providers import CHAT_MODEL, CLAUDE_MODEL
from tests.harness.routes import CLAUDE_PLAN_MODEL, CLI_MODELS, COPILOT_MODEL, HTTP_MODELS, six_routes
from tests.standins.claude_plan import Window, limit_headers, limit_reached, process_of
from tests.standins.copilot import quota_header
from tests.standins.script import Fail, Reply, Trouble

PROMPT = "You are Codex, a coding agent."
CHAT_PROVIDER, CHAT_NAME = CHAT_MODEL.split("/", 1)
SMALL_MODEL = f"small/{CHAT_NAME}"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("switches")
    with six_routes(folder) as routes:
        small = routes.providers[CHAT_PROVIDER] | {"modelMetadata": {CHAT_NAME: {"contextWindow": 64_000}}}
        with Gateway(folder, {"providers": routes.providers | {"small": small}}, clis=["codex"]) as gateway:
            yield signed_in(gateway, routes.issuer).start(), routes.standins


@pytest.fixture
def standins(site):
    for standin in site[1].values():
        standin.reset()
        standin.always("Fine.")
    yield site[1]
    assert [refusal for standin in site[1].values() for refusal in standin.refusals] == []


@pytest.fixture
def codex(new_codex, site):
    return new_codex(site[0])


def test_every_route_gets_the_prompt_once_also_after_a_compaction_and_a_resume(codex, standins):
    def copies_sent(thread, model):
        assert thread.turn("Go on.", model=model).answer == "Fine."
        return json.dumps(standins[model].requests[-1].body).count(PROMPT)

    models = (*HTTP_MODELS, *CLI_MODELS)
    with codex.app_server() as server:
        thread = server.start_thread(models[0])
        assert {model: copies_sent(thread, model) for model in models} == dict.fromkeys(models, 1)
        assert thread.compact().status == "completed"
        assert [copies_sent(thread, model) for model in (CHAT_MODEL, CLAUDE_MODEL)] == [1, 1]

    with codex.app_server() as server:
        server.call("thread/resume", threadId=thread.id)
        thread = Thread(server, thread.id)
        assert [copies_sent(thread, model) for model in (CHAT_MODEL, CLAUDE_PLAN_MODEL, CLAUDE_PLAN_MODEL)] == [1, 1, 1]

    first, second = standins[CLAUDE_PLAN_MODEL].requests[-2:]
    assert process_of(first) == process_of(second), "the live session was not kept"
    assert "The model has changed." in second.text


@pytest.mark.parametrize(
    ("model", "refusal"),
    [(CLAUDE_PLAN_MODEL, limit_reached("five_hour")), (CLAUDE_MODEL, Fail(Trouble.NO_CREDIT))],
    ids=["a plan's limit", "spent credit"],
)
def test_the_advice_for_a_compaction_at_a_limit_frees_the_chat(codex, standins, model, refusal):
    standins[model].queue(Reply("A long answer.", input_tokens=150_000))
    standins[model].always(refusal)

    with codex.app_server() as server:
        thread = server.start_thread(model)
        assert thread.turn("Work.").answer == "A long answer."
        assert "/compact" not in thread.turn("More.").failure
        for _ in range(2):
            assert "with /model, then run /compact" in thread.turn("More.", model=SMALL_MODEL).failure
        assert standins[CHAT_MODEL].requests == []

        assert thread.compact().status == "completed"
        assert thread.turn("More.").answer == "Fine."

    assert "A long answer." in standins[CHAT_MODEL].requests[0].text


def test_each_plan_has_its_own_name_and_is_spent_as_soon_as_it_refuses(codex, standins):
    claude, copilot, reset = standins[CLAUDE_PLAN_MODEL], standins[COPILOT_MODEL], int(time.time()) + 3_000
    claude.headers = limit_headers(Window(0.42, reset), Window(0.1, reset + 300_000))
    claude.queue("Fine.", "Fine.")
    claude.always(limit_reached("five_hour", reset))
    copilot.headers = quota_header(percent_left=12, reset="2099-01-01T00:00:00Z")
    copilot.queue("Fine.", "Fine.")
    copilot.always(Fail(Trouble.NO_CREDIT))

    def shown_after(model):
        thread.turn("Go on.", model=model)
        updates = [message for message in server.messages if message.get("method") == "account/rateLimits/updated"]
        limits = updates[-1]["params"]["rateLimits"]
        return limits["limitId"], limits["limitName"], limits["primary"]["usedPercent"]

    with codex.app_server() as server:
        thread = server.start_thread(CLAUDE_PLAN_MODEL)
        _, working, spent = (shown_after(CLAUDE_PLAN_MODEL) for _ in range(3))
        _, other_working, other_spent = (shown_after(COPILOT_MODEL) for _ in range(3))

    assert (working[1:], spent[1:]) == (("claude", 42), ("claude", 100))
    assert (other_working[1:], other_spent[1:]) == (("copilot", 88), ("copilot", 100))
    assert working[0] == spent[0] != other_working[0] == other_spent[0]
