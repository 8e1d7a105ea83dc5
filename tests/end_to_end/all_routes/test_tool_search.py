"""The real Codex defers a hundred MCP tools, and a model finds and calls one of them on every route."""

from itertools import pairwise

import pytest

from tests.end_to_end.copilot.support import session_of
from tests.end_to_end.test_launch import User
from tests.harness import mcp_server
from tests.harness.chatgpt import PLAN_MODEL, signed_in
from tests.harness.codex import MCP_NAMESPACE
from tests.harness.coding_task import call_found, search_tools
from tests.harness.providers import CHAT_MODEL, QWEN
from tests.harness.routes import CLAUDE_PLAN_MODEL, CLI_MODELS, COPILOT_MODEL, HTTP_MODELS, six_routes
from tests.harness.terminal import ENTER
from tests.standins import copilot
from tests.standins.script import Call, Reply, Think

REVERSE = f"{MCP_NAMESPACE}.{mcp_server.TOOL}"
DIRECT_CALL = Call(mcp_server.TOOL, {"word": "gateway"}, namespace=MCP_NAMESPACE, declared=False)


@pytest.fixture
def routes(tmp_path):
    with six_routes(tmp_path) as routes:
        yield routes


@pytest.fixture
def start(routes, new_gateway, new_codex):
    """Start a gateway with the provider of one model, and return it with a Codex that has the hundred tools."""

    def start(model):
        provider_id = model.split("/")[0]
        gateway = new_gateway({"providers": {provider_id: routes.providers[provider_id]}}, clis=["codex"])
        signed_in(gateway, routes.issuer).start()
        server = {"url": mcp_server.origin() + mcp_server.CROWDED_PATH, "required": True}
        return gateway, new_codex(gateway, settings={"mcp_servers": {"words": server}})

    return start


@pytest.mark.parametrize("model", [*HTTP_MODELS, *CLI_MODELS])
def test_a_found_tool_runs_with_the_same_prefix_and_session(routes, start, model):
    gateway, codex = start(model)
    standin = routes.standins[model]
    declared_in_place = Call(mcp_server.TOOL, {"word": "gateway"}, namespace=MCP_NAMESPACE)
    call = declared_in_place if model == PLAN_MODEL else call_found(REVERSE, {"word": "gateway"})
    standin.queue(
        Reply(Think("I need a tool."), search_tools("reverse a word", limit=2.0)),
        Reply(Think("That one fits."), call),
        "Reversed.",
        "You are welcome.",
    )

    with codex.app_server() as server:
        # Copilot's stand-in keeps a cache only for its Claude model.
        thread = server.start_thread(f"copilot/{copilot.CLAUDE}" if model == COPILOT_MODEL else model)
        answers = [thread.turn(prompt, effort="medium").answer for prompt in ("Reverse it.", "Thanks.")]

    assert standin.refusals == []
    assert answers == ["Reversed.", "You are welcome."]
    first, searched, called, _ = standin.requests
    assert "Reverse a word." not in first.text
    assert "Reverse a word." in searched.text
    assert "yawetag" in called.text
    for earlier, later in pairwise(standin.requests):
        assert later.body["tools"] == earlier.body["tools"]
        assert later.usage.cached_tokens >= 0.98 * earlier.usage.input_tokens
    if model in CLI_MODELS:
        assert [row["session"] for row in gateway.ledger(thread_id=thread.id)][:3] == ["new", None, None]
    if model == COPILOT_MODEL:
        assert standin.initiators == ["user", "agent", "agent", "user"]
        assert len(set(map(session_of, standin.requests))) == 1


def test_the_first_request_is_under_a_third_of_what_it_is_without_the_search(routes, start):
    chat = routes.standins[CHAT_MODEL]
    chat.always("Hello.")
    for searches in (True, False):
        routes.providers["local"]["modelMetadata"][QWEN]["toolSearch"] = searches
        assert start(CHAT_MODEL)[1].exec(CHAT_MODEL, "Hello").answer == "Hello."

    deferred, declared = (len(request.text.encode()) for request in chat.requests)
    print(f"The first request has {deferred:,} bytes with the search and {declared:,} without.")
    assert deferred < declared / 3


def test_claude_may_call_a_found_tool_by_its_own_name(routes, start):
    """Claude Code would refuse the call itself, so this costs the session, but not the turn."""
    _, codex = start(CLAUDE_PLAN_MODEL)
    claude = routes.standins[CLAUDE_PLAN_MODEL]
    claude.queue(Reply(search_tools("reverse a word")), Reply(DIRECT_CALL))
    claude.always(lambda request: "Reversed." if "yawetag" in request.text else "It did not run.")

    assert codex.exec(CLAUDE_PLAN_MODEL, "Reverse it.").answer == "Reversed."


def test_a_tool_is_found_again_after_a_compaction(routes, start):
    _, codex = start(CHAT_MODEL)
    chat = routes.standins[CHAT_MODEL]
    chat.queue(
        Reply(search_tools("reverse a word")), Reply(call_found(REVERSE, {"word": "one"})), "Done.", "A summary."
    )
    chat.queue(*[Reply(call_found(REVERSE, {"word": "gateway"}))] * 2, "Done again.")

    with codex.app_server() as server:
        thread = server.start_thread(CHAT_MODEL)
        thread.turn("Reverse it.")
        assert thread.compact().status == "completed"
        assert thread.turn("And this.").answer == "Done again."

    assert chat.refusals == []
    *_, compaction, _, reminded, called = chat.requests
    assert "tools" not in compaction.body
    assert "Reverse a word." in reminded.text and "yawetag" not in reminded.text
    assert "yawetag" in called.text


def test_a_model_in_plan_mode_finds_the_tool_that_asks_the_user(routes, start):
    _, codex = start(CHAT_MODEL)
    chat = routes.standins[CHAT_MODEL]
    options = [{"label": label, "description": f"Use {label}."} for label in ("Red", "Blue")]
    question = {"id": "colour", "header": "Colour", "question": "Which colour?", "options": options}
    # The instructions name the tool, so the model tries it before any search.
    chat.queue(*[Reply(call_found("request_user_input", {"questions": [question]}))] * 2)

    with codex.app_server() as server:
        thread = server.start_thread(CHAT_MODEL)
        thread.begin("Plan it.", collaborationMode={"mode": "plan", "settings": {"model": CHAT_MODEL}})
        asked = thread.wait_for("item/tool/requestUserInput")

    assert "Which colour?" in str(asked)


def test_a_first_message_in_the_tui_leaves_half_of_an_8k_window_free(new_gateway, providers, chat):
    small = providers["local"] | {"modelMetadata": {QWEN: {"contextWindow": 8192}}}
    search = {"type": "searxng", "baseUrl": chat.origin}  # With a search service, `web.run` is declared too.
    config = {"defaultModel": CHAT_MODEL, "providers": {"local": small}, "search": search}
    chat.always("It fits.")

    with User(new_gateway(config, clis=["codex"])).terminal() as terminal:
        terminal.wait_for(f"{CHAT_MODEL} default")
        terminal.paste("Hello there")
        terminal.wait_for("Hello there")
        terminal.press(ENTER)
        terminal.wait_for("It fits.")

    (turn,) = [request for request in chat.requests if "web__run" in request.text]
    assert turn.usage.input_tokens < 4096
