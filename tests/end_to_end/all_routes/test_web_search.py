"""Codex's `web.run` tool on every route: who answers it, what they are told, and what is recorded."""

import contextlib
import http.client
import json

import pytest

from tests.harness.chatgpt import OPENAI_MODEL, PLAN_MODEL, signed_in
from tests.harness.programs import eventually
from tests.harness.providers import CHAT_MODEL, CLAUDE_MODEL, anthropic_provider, chat_provider
from tests.harness.routes import CLAUDE_PLAN_MODEL, COPILOT_MODEL, six_routes
from tests.standins.chat import ChatStandIn
from tests.standins.responses import CODE_MODE_GPT, Search
from tests.standins.script import Call, Cite, Fail, Reply, Stall, Trouble
from tests.standins.search import PAGE, SearxngStandIn, TavilyStandIn

PATH = "/v1/alpha/search"
QUESTION = "My private question."
QUERY = "sleeping otters"
SEARCH = Reply(Call("run", {"search_query": [{"q": QUERY}]}, namespace="web"))
FOUND = Reply(Cite(PAGE["content"], PAGE["url"], PAGE["title"]))
CLI_SEARCH = Reply(Call("WebSearch", {"query": QUERY}))
DESCRIBES_THE_TOOL = "image_query"  # Only the tool's declaration has this word.


@pytest.fixture
def routes(tmp_path):
    with six_routes(tmp_path) as routes:
        for name in ("api", "openai"):
            routes.providers[name]["webSearch"] = True
        yield routes


@pytest.fixture
def start(routes, new_gateway):
    def start(**config):
        # The providers come last, since a server takes a file that has lost its end for an unfinished save.
        gateway = new_gateway({**config, "providers": routes.providers}, clis=["codex"])
        return signed_in(gateway, routes.issuer).start()

    return start


@pytest.fixture
def searching_codex(new_codex):
    def make(gateway):
        codex = new_codex(gateway, provider={"supports_standalone_web_search": True})
        file = codex.home / "config.toml"
        file.write_text(file.read_text().replace("[features]\n", "[features]\nstandalone_web_search = true\n"))
        return codex

    return make


def call_of(model, *queries):
    return {"model": model, "commands": {"search_query": [{"q": query} for query in queries]}}


def output_of(gateway, model, *queries):
    reply = gateway.client.http.post(PATH, json=call_of(model, *queries))
    assert reply.status_code == 200
    return reply.json()["output"]


@contextlib.contextmanager
def waiting_for_a_search(gateway, model):
    """Leaving the block hangs up."""
    url = gateway.client.http.base_url
    with contextlib.closing(http.client.HTTPConnection(url.host, url.port)) as connection:
        headers = {"authorization": f"Bearer {gateway.token}"}
        connection.request("POST", PATH, json.dumps(call_of(model, QUERY)), headers)
        yield


def searches(gateway, count):
    return eventually(lambda: len(rows := gateway.ledger(kind="search")) == count and rows, f"{count} searches")


def test_each_provider_that_can_search_answers_for_its_own_chats(routes, start, searching_codex, tmp_path):
    with ChatStandIn("openrouter") as openrouter:
        routes.providers["router"] = chat_provider(openrouter, tmp_path)
        standins = routes.standins | {(routed := f"router/{openrouter.models[0]}"): openrouter}
        gateway = start()
        models = CLAUDE_MODEL, OPENAI_MODEL, PLAN_MODEL, CLAUDE_PLAN_MODEL, routed
        with searching_codex(gateway).app_server() as server:
            for model in models:
                standin, script = standins[model], [CLI_SEARCH, FOUND] if model == CLAUDE_PLAN_MODEL else [FOUND]
                standin.queue(SEARCH, *script, "They hold hands.")

                turn = server.start_thread(model).turn(QUESTION)

                assert (standin.refusals, turn.answer) == ([], "They hold hands."), model
                _, *searching, last = standin.requests
                assert all(QUERY in request.text and QUESTION not in request.text for request in searching), model
                assert PAGE["url"] in last.text and PAGE["content"] in last.text, model

    rows = searches(gateway, len(models))
    assert [f"{row['provider']}/{row['model']}" for row in rows] == list(models)
    assert all(row["outcome"] == "completed" and row["thread_id"] and row["output_tokens"] for row in rows)
    assert routes.standins[CHAT_MODEL].requests == routes.standins[COPILOT_MODEL].requests == []
    assert QUERY.encode() not in gateway.everything_written()


def test_a_service_answers_for_every_chat_until_it_is_taken_away(routes, start, searching_codex):
    with SearxngStandIn() as searxng:
        gateway = start(search=searxng.settings())
        with searching_codex(gateway).app_server() as server:
            threads = {model: server.start_thread(model) for model in (COPILOT_MODEL, CHAT_MODEL, CLAUDE_MODEL)}
            for model, thread in threads.items():
                standin = routes.standins[model]
                standin.queue(SEARCH, "They hold hands.")

                assert thread.turn(QUESTION).answer == "They hold hands."
                assert DESCRIBES_THE_TOOL in standin.requests[0].text, model
                assert PAGE["url"] in standin.requests[1].text, model

            gateway.configure({"providers": routes.providers})
            for model in (COPILOT_MODEL, CHAT_MODEL):
                standin = routes.standins[model]
                standin.queue("As I said.")

                assert threads[model].turn("Again?").answer == "As I said."
                assert DESCRIBES_THE_TOOL not in standin.requests[-1].text, model
                assert PAGE["url"] in standin.requests[-1].text, model

    assert (searxng.refusals, searxng.queries) == ([], [{"q": QUERY, "format": "json"}] * 3)
    assert {(row["provider"], row["model"]) for row in searches(gateway, 3)} == {("search", "searxng")}


def test_a_code_mode_model_searches_from_its_script(routes, start, searching_codex):
    plan = routes.standins[PLAN_MODEL]
    script = f"text(await tools.web__run({json.dumps({'search_query': [{'q': QUERY}]})}))"
    plan.queue(Reply(Call("exec", script)), FOUND, "They hold hands.")

    assert searching_codex(start()).exec(f"chatgpt/{CODE_MODE_GPT}", QUESTION).answer == "They hold hands."
    assert plan.refusals == []
    assert PAGE["url"] in plan.requests[-1].text


def test_turning_search_off_takes_the_tool_from_a_provider_that_could_answer(routes, start, searching_codex):
    with searching_codex(start(search={"type": "off"})).app_server() as server:
        for model in (CLAUDE_MODEL, OPENAI_MODEL, PLAN_MODEL):
            routes.standins[model].queue("No search.")

            assert server.start_thread(model).turn(QUESTION).answer == "No search."
            assert DESCRIBES_THE_TOOL not in routes.standins[model].requests[0].text, model


def test_codex_without_the_search_settings_keeps_its_hosted_search(routes, start, new_codex):
    with new_codex(start()).app_server() as server:
        for model in (OPENAI_MODEL, PLAN_MODEL):
            routes.standins[model].queue(Reply(Search(QUERY), "They hold hands."))

            assert server.start_thread(model).turn(QUESTION).answer == "They hold hands."


def test_a_hang_up_stops_a_search_and_a_failure_is_a_sentence(routes, start):
    gateway = start()
    for model, first in ((CLAUDE_MODEL, []), (CLAUDE_PLAN_MODEL, [CLI_SEARCH])):
        standin, stall = routes.standins[model], Stall()
        standin.queue(*first, Reply("Searching.", stall))

        with waiting_for_a_search(gateway, model):
            stall.wait_until_reached()

        eventually(standin.requests[-1].peer_closed.is_set, "the end of the upstream's connection")
        standin.queue(*first, Fail(Trouble.OUTAGE, "The upstream's words."))
        output = output_of(gateway, model, QUERY)
        assert "The search failed." in output and "upstream's words" not in output

    assert sorted(row["outcome"] for row in searches(gateway, 4)) == ["cancelled", "cancelled", "failed", "failed"]


def test_the_endpoint_is_guarded_and_a_service_gets_its_own_key(anthropic, new_gateway, tmp_path):
    with TavilyStandIn() as tavily:
        search = {"type": "tavily", "baseUrl": tavily.origin, "apiKeyCommand": ["/bin/echo", tavily.key]}
        gateway = new_gateway({"providers": {"api": anthropic_provider(anthropic, tmp_path)}, "search": search}).start()
        post, call = gateway.client.http.post, call_of(CLAUDE_MODEL, QUERY)

        assert post(PATH, json=call, headers={"authorization": "Bearer wrong"}).status_code == 401
        assert post(PATH, json=call, headers={"origin": "https://page.example"}).status_code == 403
        assert post(PATH, content=b"{").status_code == 400
        assert tavily.requests == []

        assert output_of(gateway, CLAUDE_MODEL, *"abcdef").count(PAGE["url"]) == 4
        assert sorted(request.body["query"] for request in tavily.requests) == list("abcd")

    assert "Tavily could not be reached" in output_of(gateway, CLAUDE_MODEL, QUERY)
