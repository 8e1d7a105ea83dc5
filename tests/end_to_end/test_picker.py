"""A provider with thousands of models, as the real Codex and `gateway models` show it."""

import json

import pytest

from tests.harness.programs import eventually
from tests.harness.providers import CHAT_MODEL, chat_provider
from tests.standins.chat import WINDOW, ChatStandIn
from transport.host.home import Home
from transport.storage.asked import ask_for_row

MODELS = [f"maker/model-{number}" for number in range(3000)]
LAST = f"big/{MODELS[-1]}"


@pytest.fixture
def big():
    with ChatStandIn(models=MODELS) as standin:
        standin.always("Hello.")
        yield standin


@pytest.fixture
def crowded(new_gateway, big, tmp_path):
    return new_gateway({"providers": {"big": chat_provider(big, tmp_path)}}, clis=["codex"]).start()


def test_a_model_gets_the_same_prompt_beside_three_models_and_beside_thousands(crowded, big, new_codex):
    codex = new_codex(crowded)
    ask_for_row(Home(crowded.home, crowded.home), LAST)
    assert codex.exec(LAST, "Hello.").warnings == []

    big.models = MODELS[-3:]
    assert crowded.run("discover").stdout == "big: 3 models\n"
    assert codex.exec(LAST, "Hello.").warnings == []

    beside_thousands, beside_three = (request.body for request in big.requests)
    assert beside_thousands["messages"][0] == beside_three["messages"][0]
    assert beside_thousands["tools"] == beside_three["tools"]
    assert len(json.dumps(beside_three["messages"][0])) > 20_000


def test_a_model_joins_the_picker_once_it_is_used_and_chatting_leaves_the_etag_alone(crowded, new_codex):
    client = crowded.client
    etag = client.http.get("/v1/models").headers["etag"]
    assert [client.stream(LAST).headers["x-models-etag"] for _ in range(3)] == [etag] * 3

    eventually(lambda: LAST in client.catalog(), "the ledger's row")
    etag = client.http.get("/v1/models").headers["etag"]
    with new_codex(crowded).app_server() as server:
        offered = server.models()

    assert LAST in offered and len(offered) == 13
    assert crowded.restart().client.http.get("/v1/models").headers["etag"] == etag


def test_gateway_models_searches_them_all_and_says_which_are_in_the_picker(crowded):
    found = json.loads(crowded.run("models", "MODEL-299", "--json").stdout)["models"]
    assert {model["name"]: model["in_picker"] for model in found} == {
        f"big/maker/model-{number}": False for number in (299, *range(2990, 3000))
    }
    assert crowded.run("models", "model-0").stdout.splitlines()[1].endswith("yes")
    nothing = crowded.run("models", "[absent")
    assert (nothing.returncode, nothing.stdout) == (1, "") and "No model has" in nothing.stderr


def test_codexs_own_setting_cannot_overstate_a_window(gateway, new_codex, chat):
    chat.queue("Hello.")

    with new_codex(gateway, settings={"model_context_window": 500_000}).app_server() as server:
        thread = server.start_thread(CHAT_MODEL)
        thread.begin("Hello.")
        window = thread.wait_for("thread/tokenUsage/updated")["tokenUsage"]["modelContextWindow"]

    assert WINDOW * 0.9 <= window <= WINDOW  # Codex keeps a little in reserve.
