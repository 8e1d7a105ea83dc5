"""The requests that the real Codex makes by itself, beside a second provider that lists the names it asks for."""

import contextlib
import json
import sqlite3

import pytest

from tests.harness.programs import eventually
from tests.harness.providers import CLAUDE_MODEL, anthropic_provider, chat_provider
from tests.standins.anthropic import OPUS
from tests.standins.chat import ChatStandIn
from tests.standins.script import Call, Reply

CODEXS_NAMES = ("gpt-5.6-luna", "codex-auto-review", "gpt-6-luna", "gpt-6.1-terra", "gpt-5.5")
AUTO_REVIEW = {"approval_policy": "on-request", "approvals_reviewer": "auto_review", "sandbox_mode": "read-only"}
ESCALATED = {"cmd": "touch approved", "sandbox_permissions": "require_escalated", "justification": "To make a file."}
ALLOWED = json.dumps({"outcome": "allow", "risk_level": "low", "user_authorization": "high", "rationale": "Asked for."})


@pytest.fixture
def other():
    with ChatStandIn(models=CODEXS_NAMES) as standin:
        standin.always("Seven files.")
        yield standin


@pytest.fixture
def gateway(new_gateway, anthropic, other, tmp_path):
    # Without tool search, the tools for sub-agents are declared from the start.
    api = anthropic_provider(anthropic, tmp_path, modelMetadata={OPUS: {"toolSearch": False}})
    providers = {"api": api, "other": chat_provider(other, tmp_path)}
    return new_gateway({"providers": providers}).start()


def test_an_approval_is_reviewed_by_the_chats_own_model(gateway, new_codex, anthropic, other):
    anthropic.queue(Reply(Call("exec_command", ESCALATED)), ALLOWED, "Done.")
    codex = new_codex(gateway, settings=AUTO_REVIEW)

    with codex.app_server() as server:
        assert server.start_thread(CLAUDE_MODEL).turn("Make a file.").answer == "Done."

    assert (codex.workspace / "approved").exists()
    assert [request.body["model"] for request in anthropic.requests] == [OPUS] * 3
    assert other.requests == []


def test_so_is_the_approval_of_a_model_without_a_row(new_gateway, new_codex, other, tmp_path):
    with ChatStandIn() as own:
        providers = {"api": chat_provider(own, tmp_path), "other": chat_provider(other, tmp_path)}
        gateway = new_gateway({"providers": providers}).start()
        own.models = [*own.models, "unlisted"]
        own.queue(Reply(Call("exec_command", ESCALATED)), ALLOWED, "Done.")
        codex = new_codex(gateway, settings=AUTO_REVIEW)
        assert "api/unlisted" not in gateway.client.catalog()

        with codex.app_server() as server:
            assert server.start_thread("api/unlisted").turn("Make a file.").answer == "Done."

    assert (codex.workspace / "approved").exists()
    assert [request.body["model"] for request in own.requests] == ["unlisted"] * 3
    assert other.requests == []


def test_an_older_chat_is_not_sent_elsewhere_to_make_memories(gateway, new_codex, anthropic, other):
    anthropic.always("Noted.")
    features = {"memories": True, "plugins": False, "apps": False, "shell_snapshot": False}
    codex = new_codex(gateway, settings={"features": features})
    with codex.app_server() as server:
        assert server.start_thread(CLAUDE_MODEL).turn("My secret plan.").answer == "Noted."
    age_chats(codex, seconds=86_400)

    with codex.app_server() as server:
        assert server.start_thread(CLAUDE_MODEL).turn("Hello.").answer == "Noted."
        eventually(lambda: refused_memories(gateway), "Codex to ask for memories")

    assert other.requests == []


def age_chats(codex, seconds):
    """Codex makes memories only of chats that have been idle for hours."""
    with contextlib.closing(sqlite3.connect(next(codex.home.glob("state_*.sqlite")))) as database, database:
        query = "UPDATE threads SET updated_at = updated_at - ?1, updated_at_ms = updated_at_ms - ?1 * 1000"
        database.execute(query, (seconds,))


def refused_memories(gateway):
    events = map(json.loads, (gateway.home / "telemetry.jsonl").read_text().split("\n")[:-1])
    return [event for event in events if (event.get("kind"), event.get("code")) == ("memory", "model_not_found")]


def delegate(codex, parent, model):
    """Have the chat start a sub-agent on a model, and return the request that holds what became of it."""

    def wait_for_child(request):
        result = request.body["messages"][-1]["content"][0]["content"]
        agent = json.loads(result if isinstance(result, str) else result[0]["text"])["agent_id"]
        return Reply(Call("wait_agent", {"targets": [agent]}, namespace="multi_agent_v1"))

    spawn = Call("spawn_agent", {"message": "Count the files.", "model": model}, namespace="multi_agent_v1")
    parent.queue(Reply(spawn), wait_for_child, "Done.")
    assert codex.exec(CLAUDE_MODEL, "Delegate.").answer == "Done."
    return parent.requests[-1].text


def test_a_sub_agents_bare_name_leads_to_no_other_provider(codex, anthropic, other):
    assert "[aliases]" in delegate(codex, anthropic, "gpt-5.5")
    assert other.requests == []


def test_a_sub_agent_works_on_another_provider_that_is_named_in_full(codex, anthropic, other):
    assert "Seven files." in delegate(codex, anthropic, "other/gpt-5.5")
    assert [request.body["model"] for request in other.requests] == ["gpt-5.5"]


def test_codexs_list_of_every_providers_models_comes_with_a_warning(codex, anthropic):
    spawn = Call("spawn_agent", {"message": "Count the files.", "model": "unheard-of"}, namespace="multi_agent_v1")
    anthropic.queue(Reply(spawn), "Done.")

    assert codex.exec(CLAUDE_MODEL, "Delegate.").answer == "Done."
    assert "only if the user asked for it. Otherwise leave" in anthropic.requests[-1].text.partition("other/gpt-5.5")[2]
