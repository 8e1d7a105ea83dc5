"""The model catalog, as the real Codex reads it."""

import json

from tests.harness.client import refusal
from tests.harness.programs import eventually
from tests.harness.providers import CHAT_MODEL, CLAUDE_MODEL, QWEN, SEES_IMAGES, chat_provider
from tests.standins.anthropic import MODELS, OPUS
from tests.standins.chat import WINDOW, ChatStandIn
from tests.standins.script import Stall

EVERY_MODEL = {CHAT_MODEL, *(f"api/{model}" for model in MODELS)}


def test_the_picker_offers_every_model_with_its_efforts_and_modalities(codex):
    with codex.app_server() as server:
        offered = server.models()

    assert set(offered) == EVERY_MODEL
    efforts = [level["reasoningEffort"] for level in offered[CLAUDE_MODEL]["supportedReasoningEfforts"]]
    assert efforts == list(MODELS[OPUS].efforts)
    assert offered[CLAUDE_MODEL]["inputModalities"] == offered[CHAT_MODEL]["inputModalities"] == ["text", "image"]


def test_codex_knows_each_models_true_window_and_gives_it_apply_patch(codex):
    rows = {row["slug"]: row for row in json.loads(codex.run("debug", "models").stdout)["models"]}

    windows = {CHAT_MODEL: WINDOW} | {f"api/{model.id}": model.window for model in MODELS.values()}
    assert {slug: rows[slug]["context_window"] for slug in EVERY_MODEL} == windows
    assert {row["apply_patch_tool_type"] for row in rows.values()} == {"freeform"}


def test_the_base_prompt_is_the_installed_codexs_own(codex, chat):
    bundled = json.loads(codex.run("debug", "models", "--bundled").stdout)["models"]
    longest_lines = [max(row["model_messages"]["instructions_template"].split("\n"), key=len) for row in bundled]
    chat.queue("Hello.")

    assert codex.exec(CHAT_MODEL, "Hello.").answer == "Hello."

    system_prompt = chat.requests[0].body["messages"][0]["content"]
    assert any(line in system_prompt for line in longest_lines)


def test_without_codex_the_base_prompt_is_a_short_one(new_gateway, providers):
    row = new_gateway({"providers": providers}).start().client.catalog()[CLAUDE_MODEL]

    assert 0 < len(row["model_messages"]["instructions_template"]) < 5000


def test_a_change_reaches_a_running_codex(new_gateway, new_codex, chat, tmp_path):
    gateway = new_gateway({"providers": {"local": chat_provider(chat, tmp_path)}}).start()
    chat.always("Hello.")

    with new_codex(gateway).app_server() as server:
        thread = server.start_thread(CHAT_MODEL)
        assert server.models()[CHAT_MODEL]["inputModalities"] == ["text"]
        metadata = {QWEN: dict(SEES_IMAGES), "added": {"contextWindow": 9000}}
        gateway.configure({"providers": {"local": chat_provider(chat, tmp_path, modelMetadata=metadata)}})

        assert thread.turn("Hello.").answer == "Hello."

        eventually(lambda: "local/added" in server.models(), "Codex to fetch the catalog again")
        assert server.models()[CHAT_MODEL]["inputModalities"] == ["text", "image"]


def test_responses_carry_the_catalogs_etag(client, chat):
    chat.queue("Hello.")

    assert client.stream(CHAT_MODEL).headers["x-models-etag"] == client.http.get("/v1/models").headers["etag"]


def test_aliases_and_bare_names_work_in_codex_without_crowding_the_picker(new_gateway, new_codex, providers, anthropic):
    codex = new_codex(new_gateway({"aliases": {"best": CLAUDE_MODEL}, "providers": providers}).start())
    anthropic.always("Hello.")

    for name in ("best", OPUS):
        run = codex.exec(name, "Hello.")
        assert (run.answer, run.warnings) == ("Hello.", [])
    assert [request.body["model"] for request in anthropic.requests] == [OPUS, OPUS]
    with codex.app_server() as server:
        assert set(server.models()) == EVERY_MODEL


def test_a_bare_name_that_two_providers_list_goes_to_neither(new_gateway, chat, tmp_path):
    providers = {"one": chat_provider(chat, tmp_path, modelMetadata={"same": {}})}
    client = new_gateway({"providers": providers | {"two": providers["one"]}}).start().client

    assert refusal(client.post("same"))[1] == "model_not_found"
    assert chat.requests == []


def test_the_server_serves_while_discovery_hangs(new_gateway, providers, anthropic, chat):
    chat.lookup_stall = Stall()
    anthropic.queue("Served.")
    gateway = new_gateway({"providers": providers}).start(wait_for_discovery=False)
    chat.lookup_stall.wait_until_reached()

    assert gateway.client.stream(CLAUDE_MODEL).text == "Served."
    eventually(lambda: CLAUDE_MODEL in gateway.client.catalog(), "the other provider's models")
    assert gateway.status()["discovering"]
    chat.lookup_stall.release()
    eventually(lambda: gateway.client.catalog().get(CHAT_MODEL, {}).get("context_window") == WINDOW, "the late one")


def test_discovered_metadata_survives_a_failed_discovery(new_gateway, tmp_path):
    with ChatStandIn(window=55_000) as chat:
        gateway = new_gateway({"providers": {"local": chat_provider(chat, tmp_path)}}).start()
        gateway.stop()

    assert gateway.start().client.catalog()[CHAT_MODEL]["context_window"] == 55_000
