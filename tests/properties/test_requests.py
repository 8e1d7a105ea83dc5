"""From a caller's bytes to the upstream. Each generated request takes every route."""

import contextlib
import itertools
import json

from hypothesis import given, note
from hypothesis import strategies as st

from tests.harness.items import PATCH, image, result_of, user
from tests.properties import conversations
from tests.properties.damage import damaged, each_damage_at_one_place, spliced
from tests.properties.http_upstreams import assert_extends
from tests.properties.routes import BY_NAME, VARIANTS, Trip, calls_in
from translate.core import failures
from translate.core.failures import Code, Failure
from translate.records import accounting

CLIENT_ERRORS = (Code.INVALID_REQUEST, Code.UNSUPPORTED_INPUT)
ONE_OF_EACH_KIND = [BY_NAME[name] for name in ("claude-opus-5", "vllm", "api", "plain", "plan", "claude", "copilot")]

_CALL = {"type": "function_call", "id": "fc_1", "call_id": "1", "name": "run", "namespace": "a", "arguments": "{}"}
_SCHEMA = {"type": "object", "properties": {"a b": {"$ref": "#/$defs/a"}}, "required": [], "$defs": {"a": {"enum": []}}}
FULL_REQUEST = {
    "model": "any",
    "input": [
        user("Go"),
        {"type": "reasoning", "summary": [{"text": "Hm"}], "encrypted_content": ""},
        *(_CALL, result_of(_CALL, [image()]), {"type": "web_search_call"}),
        *({"type": "additional_tools", "tools": [PATCH]}, {"type": "agent_message", "author": "", "content": ""}),
    ],
    "tools": [
        {"type": "namespace", "name": "a", "tools": [{"type": "function", "name": "run", "parameters": _SCHEMA}]}
    ],
    "tool_choice": {"type": "function", "name": "run", "namespace": "a"},
    "text": {"format": {"type": "json_schema", "schema": _SCHEMA}},
    "reasoning": {"effort": "low"},
    "prompt_cache_key": "key",
    "max_output_tokens": 4096,
    "client_metadata": {"x-codex-turn-metadata": "{}"},
}


@contextlib.contextmanager
def naming(variant):
    try:
        yield
    except Exception:
        note(f"On {variant.name}")
        raise


@contextlib.contextmanager
def unless_refused(variant):
    with naming(variant):
        try:
            yield
        except Failure as failure:
            assert failure.code in CLIENT_ERRORS and failure.message.isprintable()


def give_turns_or_client_errors(bodies):
    for body, variant in itertools.product(bodies, ONE_OF_EACH_KIND):
        with unless_refused(variant):
            trip = Trip(variant, body)
            accounting.shape_of(trip.translation.turn)
            trip.step(trip.translation.fail, failures.disconnected())
            assert trip.response()["error"]["type"] == "upstream_disconnected"


@given(st.data())
def test_any_bytes_give_a_turn_or_a_named_client_error(data):
    request = {"model": "any", **data.draw(conversations.requests())}
    bodies = damaged(request) | spliced(json.dumps(request).encode()) | st.binary()
    give_turns_or_client_errors(data.draw(st.lists(bodies, min_size=4, max_size=4)))


@given(each_damage_at_one_place(FULL_REQUEST))
def test_any_value_in_any_field_gives_a_turn_or_a_named_client_error(bodies):
    give_turns_or_client_errors(bodies)


@given(conversations.requests())
def test_what_passes_validation_is_accepted_upstream(request):
    for variant in VARIANTS:
        with unless_refused(variant):
            Trip(variant, request).upstream.check()


@given(conversations.histories(conversations.declarations), conversations.questions)
def test_no_history_is_refused_once_the_user_has_spoken_again(history, question):
    for variant in VARIANTS:
        with naming(variant):
            Trip(variant, {"input": [*history, question]}).upstream.check()


@given(st.data())
def test_appending_to_a_conversation_only_appends_upstream(data):
    tools, question = data.draw(conversations.tools), data.draw(conversations.questions)
    earlier = [*data.draw(conversations.histories()), question, *data.draw(st.just([]) | conversations.rounds())]
    # A result that comes late takes the place of the note that it is missing.
    asked = {call["call_id"] for call in calls_in(earlier)}
    later = [
        item for item in data.draw(conversations.histories()) if "output" not in item or item["call_id"] not in asked
    ]
    first = {"tools": tools, "instructions": data.draw(conversations.texts), "input": earlier}
    second = first | {"input": [*earlier, *later, question]} | data.draw(conversations.demands(tools))

    for variant in VARIANTS:
        before, after = (Trip(variant, request).upstream.prompt() for request in (first, second))
        assert_extends(before, after, variant)


@given(conversations.requests())
def test_user_and_assistant_take_turns_when_calls_and_results_are_not_counted(request):
    with unless_refused(BY_NAME["vllm"]):
        messages = Trip(BY_NAME["vllm"], request).upstream.body["messages"]
        roles = [m["role"] for m in messages if m["role"] in ("user", "assistant") and "tool_calls" not in m]
        assert roles == ["user", "assistant"] * (len(roles) // 2) + ["user"]
