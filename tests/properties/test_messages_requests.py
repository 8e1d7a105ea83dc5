"""From a Messages caller's bytes to the upstream. Each generated request takes every route that serves one."""

import json

from hypothesis import given
from hypothesis import strategies as st

from tests.properties import messages_requests
from tests.properties.damage import damaged, spliced
from tests.properties.http_upstreams import assert_extends
from tests.properties.messages_requests import histories, orderly_histories, questions, requests, rounds
from tests.properties.routes import BY_NAME, VARIANTS, on_routes
from tests.properties.test_messages_caller import ROUTES, Asked
from tests.properties.test_requests import naming, unless_refused
from translate.records import accounting

TRANSLATING_ROUTES = [route for route in ROUTES if route != "anthropic-api"]


@given(st.data())
def test_any_bytes_give_a_turn_or_a_named_client_error(data):
    request = {"model": "any", **data.draw(requests())}
    body = data.draw(damaged(request) | spliced(json.dumps(request).encode()) | st.binary())
    for variant in (variant for variant in VARIANTS if variant.route in ROUTES):
        with unless_refused(variant):
            assert accounting.shape_of(Asked(variant, body).translation.turn)


@on_routes(*TRANSLATING_ROUTES)
@given(request=requests())
def test_no_history_or_option_is_refused_once_the_user_has_spoken_again(variants, request):
    for variant in variants:
        with naming(variant):
            Asked(variant, request).upstream.check()


@on_routes("anthropic-api")
@given(history=orderly_histories())
def test_a_forwarded_chat_is_accepted_whatever_other_models_said_in_it(variants, history):
    """Forwarding leaves the order of the messages to the caller."""
    for variant in variants:
        with naming(variant):
            Asked(variant, {"messages": history, "max_tokens": 4096}).upstream.check()


@on_routes(*ROUTES)
@given(st.data())
def test_appending_to_a_conversation_only_appends_upstream(variants, data):
    question = data.draw(questions)
    earlier = [*data.draw(histories), question, *data.draw(st.just([]) | rounds())]
    later = [{"role": "assistant", "content": "So."}, *data.draw(histories), question]
    # A result that comes late takes the place of the note that it is missing.
    later = [message for message in later if not _ids([message], "tool_use_id") & _ids(earlier, "id")]
    request = {"tools": data.draw(messages_requests.tools), "max_tokens": 4096}

    for variant in variants:
        before, after = (
            Asked(variant, request | {"messages": m}).upstream.prompt() for m in (earlier, earlier + later)
        )
        assert_extends(before, after, variant)


def _ids(messages, field):
    lists = (message["content"] for message in messages if isinstance(message["content"], list))
    return {block[field] for blocks in lists for block in blocks if field in block}


@given(requests())
def test_user_and_assistant_take_turns_when_calls_and_results_are_not_counted(request):
    messages = Asked(BY_NAME["vllm"], request).upstream.body["messages"]

    roles = [m["role"] for m in messages if m["role"] in ("user", "assistant") and "tool_calls" not in m]
    assert roles == ["user", "assistant"] * (len(roles) // 2) + ["user"]
