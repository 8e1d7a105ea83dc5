"""What of a request reaches the model, and what is refused before a session opens."""

import json

import pytest

from tests.end_to_end.copilot.support import LIVE, assert_final, weather
from tests.harness.items import PATCH
from tests.standins.copilot import CLAUDE, DISABLED, GPT, PLAIN
from tests.standins.script import Call, Reply, Think


def test_discovery_lists_enabled_models_with_their_windows_efforts_and_vision(client):
    def traits(row):
        efforts = [level["effort"] for level in row["supported_reasoning_levels"]]
        return row["context_window"], efforts, row["input_modalities"], row.get("service_tiers", [])

    rows = {slug: traits(row) for slug, row in client.catalog().items() if slug.startswith(f"{LIVE}/")}

    assert rows == {
        f"{LIVE}/{GPT}": (272_000, ["none", "low", "medium", "high", "xhigh"], ["text", "image"], []),
        f"{LIVE}/{CLAUDE}": (128_000, ["low", "medium", "high"], ["text", "image"], []),
        f"{LIVE}/{PLAIN}": (64_000, [], ["text"], []),
    }


@pytest.mark.parametrize(
    "fields",
    [
        {"service_tier": "priority"},
        {"service_tier": "fast"},
        {"service_tier": "scale"},
        {"reasoning": {"effort": "max"}},
    ],
    ids=str,
)
def test_what_the_model_lacks_is_refused_before_a_session_opens(cli, thread, fields):
    starts_before = len(cli.started())

    assert_final(thread.say("Hello", **fields), "invalid_request")
    assert len(cli.started()) == starts_before


@pytest.mark.parametrize("model", ["no-such-model", DISABLED, "auto"])
def test_a_model_outside_the_plan_is_not_found(service, new_thread, model):
    assert_final(new_thread(model=model).say("Hello"), "model_not_found")
    assert service.requests == []


def test_reasoning_streams_apart_from_text_and_auto_asks_for_concise(service, thread):
    service.queue(Reply(Think("First thought."), "Looking.", Think("Second thought."), weather()), "Sunny.")
    thread.fields["reasoning"] = {"effort": "high", "summary": "auto"}

    stream = thread.say("Hello")

    assert [item["type"] for item in stream.output] == ["reasoning", "message", "reasoning", "function_call"]
    assert [item["summary"][0]["text"] for item in stream.items("reasoning")] == ["First thought.", "Second thought."]
    assert stream.text == "Looking."
    assert service.requests[0].body["reasoning"] == {"effort": "high", "summary": "concise"}
    thread.answer("Sunny")
    assert service.initiators == ["user", "agent"]


def test_a_summary_of_none_hides_reasoning_and_flex_runs_as_standard(service, new_thread):
    service.queue(Reply(Think("A hidden thought."), "Hi."))

    stream = new_thread(model=CLAUDE).say("Hello", reasoning={"effort": "low", "summary": "none"}, service_tier="flex")

    assert (stream.text, stream.response["service_tier"]) == ("Hi.", "default")
    assert "hidden" not in str(stream.events)


def test_calls_return_as_the_model_wrote_them(service, new_thread):
    arguments = '{"city": "Oslo", "id": 9007199254740993, "scale": 1.0}'
    thread = new_thread()
    thread.fields["tools"] = [*thread.fields["tools"], PATCH]
    service.queue(Reply(weather(raw_arguments=arguments), Call("apply_patch", 'raw "text"\n')))

    function, custom = thread.say("Hello").output

    assert (function["name"], function["arguments"]) == ("get_weather", arguments)
    assert (custom["type"], custom["name"], custom["input"]) == ("custom_tool_call", "apply_patch", 'raw "text"\n')


def test_an_output_schema_and_verbosity_are_native(service, thread):
    schema = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}
    output_format = {"type": "json_schema", "name": "count", "schema": schema, "strict": True}
    formatted = {"format": output_format, "verbosity": "low"}
    service.queue(Reply(weather()), '{"n": 1}', "Plain again.")

    thread.say("Count.", text=formatted)
    assert json.loads(thread.answer("One", text=formatted).text) == {"n": 1}
    thread.say("Now talk.", text={"verbosity": "low"})

    texts = [request.body["text"] for request in service.requests]
    assert texts == [formatted, formatted, {"verbosity": "low"}]
    assert service.initiators == ["user", "agent", "user"]


def test_a_large_tool_result_arrives_whole_and_an_empty_one_says_so(service, thread):
    large = "a line of output\n" * 5_000
    service.queue(Reply(weather(), weather("Rome")), "Read.")
    thread.say("Hello")

    thread.answer(large, "")

    assert [item["output"] for item in service.requests[-1].body["input"][-2:]] == [large, "(no output)"]


def test_the_cli_masks_what_looks_like_a_secret_in_a_tool_result(service, thread):
    """The docs state this limit. When this test fails, a newer CLI has lifted it."""
    service.queue(Reply(weather()), "Read.")
    thread.say("Hello")

    thread.answer("connect(password=hunter2)")

    assert "hunter2" not in service.requests[-1].text
    assert "******" in service.requests[-1].text
