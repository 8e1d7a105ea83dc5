"""Chat Completions, as eleven servers serve it."""

import contextlib
import json

import pytest

from tests.harness.coding_task import CodingTask
from tests.harness.gateway import Gateway
from tests.harness.items import PATCH, WEATHER, result_of, user
from tests.harness.providers import CLAUDE_MODEL, anthropic_provider, chat_provider
from tests.standins.chat import DIALECTS, WINDOW, ChatStandIn, reasoning_and_text
from tests.standins.script import Call, Fail, Redacted, Reply, StreamError, Think, Trouble

pytestmark = pytest.mark.parametrize("dialect", DIALECTS)

OSLO = Call("get_weather", {"city": "Oslo"})


def unlisted_models(standin):
    return {} if DIALECTS[standin.dialect].lists_models else {"modelMetadata": {standin.models[0]: {}}}


@pytest.fixture(scope="module")
def standins():
    with contextlib.ExitStack() as stack:
        yield {dialect: stack.enter_context(ChatStandIn(dialect)) for dialect in DIALECTS}


@pytest.fixture(scope="module")
def gateway(standins, shared_standins, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dialects")
    providers = {
        dialect: chat_provider(standin, folder, dialect=dialect, **unlisted_models(standin))
        for dialect, standin in standins.items()
    }
    with Gateway(folder, {"providers": providers | {"api": anthropic_provider(shared_standins[0], folder)}}) as gateway:
        yield gateway.start()


@pytest.fixture
def standin(standins, dialect):
    standins[dialect].reset()
    yield standins[dialect]
    assert standins[dialect].refusals == []


@pytest.fixture
def model(dialect):
    return f"{dialect}/{DIALECTS[dialect].model}"


def test_codex_does_the_coding_task_and_compacts(codex, standin, model):
    task = CodingTask(codex.workspace, standin, images=False)

    with codex.app_server() as server:
        thread = server.start_thread(model)
        task.first_turn(thread.turn)
        task.second_turn(thread.turn)
        standin.queue("A summary.")
        assert thread.compact().status == "completed"


def test_reasoning_text_and_calls_go_back_as_one_message(client, standin, model, dialect):
    standin.queue(Reply(Think("Two things."), Redacted(), "On it.", OSLO, Call("apply_patch", "raw text")), "Done.")
    output = client.stream(model, [user("Go.")], tools=[WEATHER, PATCH]).output
    results = [result_of(call, "fine") for call in output[-2:]]

    assert client.stream(model, [user("Go."), *output, *results], tools=[WEATHER, PATCH]).text == "Done."

    (replayed,) = [message for message in standin.requests[-1].body["messages"] if message["role"] == "assistant"]
    reasoning, text = reasoning_and_text(replayed)
    assert text == "On it."
    arguments = [json.loads(call["function"]["arguments"]) for call in replayed["tool_calls"]]
    assert arguments == [{"city": "Oslo"}, {"input": "raw text"}]
    if dialect == "gemini":
        assert replayed["tool_calls"][0]["extra_content"]["google"]["thought_signature"].startswith("sig-")
    summaries = [part["text"] for item in output if item["type"] == "reasoning" for part in item["summary"]]
    assert summaries == ["Two things."]
    if dialect == "openrouter":
        assert replayed["reasoning_details"][-1]["type"] == "reasoning.encrypted"
    elif field := DIALECTS[dialect].reasoning_field:
        assert replayed[field] == "Two things."
    else:
        assert reasoning == "Two things."


def test_a_tool_loop_that_began_on_another_route_goes_on(client, anthropic, standin, model):
    anthropic.queue(Reply(Think("Ask the service."), OSLO))
    standin.queue("Mild.")
    output = client.stream(CLAUDE_MODEL, [user("Weather?")], tools=[WEATHER]).output

    assert (
        client.stream(model, [user("Weather?"), *output, result_of(output[-1], "9")], tools=[WEATHER]).text == "Mild."
    )


@pytest.mark.parametrize("choice", ["required", {"type": "function", "name": "get_weather"}], ids=["any", "named"])
def test_a_forced_tool_is_asked_for_in_a_way_that_the_server_takes(client, standin, model, choice):
    standin.queue(Reply(OSLO))

    (call,) = client.stream(model, tools=[WEATHER, PATCH], tool_choice=choice).items("function_call")

    assert call["name"] == "get_weather"


def test_an_output_schema_reaches_the_model(client, standin, model):
    schema = {"type": "object", "properties": {"chat_title": {"type": "string"}}}
    standin.queue("{}")

    assert client.stream(model, text={"format": {"type": "json_schema", "name": "t", "schema": schema}}).text == "{}"
    assert "chat_title" in standin.requests[0].text


@pytest.mark.parametrize(
    ("answer", "codes"),
    [
        (Fail(Trouble.OVERFLOW), ["context_length_exceeded"]),
        (Fail(Trouble.THROTTLE), ["rate_limit_exceeded"]),
        (Fail(Trouble.NO_CREDIT), ["insufficient_quota"]),
        (Reply("Half", StreamError()), ["upstream_unavailable", "upstream_disconnected"]),
    ],
    ids=["overflow", "throttle", "no credit", "error in the stream"],
)
def test_a_failure_is_recognised_in_the_servers_own_words(client, standin, model, answer, codes):
    standin.queue(answer)

    assert client.stream(model).error["type"] in codes


def test_the_catalog_has_what_the_server_tells_about_its_model(client, model, dialect):
    row = client.catalog()[model]

    if not DIALECTS[dialect].lists_window:  # The shipped table fills the gap.
        assert row["context_window"] > WINDOW
        return
    assert row["context_window"] == WINDOW
    assert row["input_modalities"] == (
        ["text", "image"] if dialect in ("openrouter", "mistral", "moonshot") else ["text"]
    )
    if dialect == "deepseek":
        assert [level["effort"] for level in row["supported_reasoning_levels"]] == ["low", "high", "max"]
