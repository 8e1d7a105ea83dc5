"""What an upstream said, through a Messages caller and back."""

import json

from hypothesis import given, note
from hypothesis import strategies as st

from tests.properties.answers import Answer, Use
from tests.properties.http_upstreams import assert_extends
from tests.properties.messages_requests import histories, results_of
from tests.properties.routes import BY_NAME, VARIANTS, on_routes
from tests.properties.test_messages_caller import (
    HTTP_ROUTES,
    QUESTION,
    ROUTES,
    TOOL,
    Asked,
    answers,
    good_answers,
    requests,
)
from tests.properties.test_threads import CHAT_ORDER, joined
from tests.standins.script import Say, Think
from translate.upstreams.sessions.continuation import Step, history_after, next_step, seed


def said_in(trip, frames):
    """Return the blocks of the answer. A caller keeps none of one that failed."""
    trip.upstream.answer(trip, frames)
    return trip.response().get("content", [])


def calls_in(blocks):
    return [block for block in blocks if block["type"] == "tool_use"]


def without_thinking(blocks):
    return [block for block in blocks if not block["type"].endswith("thinking")]


def followed_by(request, said, reply):
    answer = [{"role": "assistant", "content": said}] if said else []
    return request | {"messages": [*request["messages"], *answer, {"role": "user", "content": reply or "Go on"}]}


def answered(request, said):
    results = [{"type": "tool_result", "tool_use_id": call["id"], "content": "Done"} for call in calls_in(said)]
    return followed_by(request, said, results)


@on_routes(*ROUTES)
@given(st.data())
def test_the_caller_gets_the_text_and_the_calls_under_its_own_names(variants, data):
    trip, answer = Asked(data.draw(st.sampled_from(variants)), data.draw(requests)), data.draw(good_answers)

    said = said_in(trip, trip.frames(answer))

    shown = "".join(block["text"] for block in said if block["type"] == "text")
    assert shown == "".join(step.text for step in answer.steps if isinstance(step, Say))
    for use, call in zip((step for step in answer.steps if isinstance(step, Use)), calls_in(said), strict=True):
        arguments = dict(zip(TOOL["input_schema"]["properties"], use.values, strict=False))
        assert (call["name"], call["input"]) == (TOOL["name"], arguments)


@on_routes(*HTTP_ROUTES)
@given(st.data())
def test_what_we_emit_replays_as_the_same_upstream_turn(variants, data):
    variant, answer = data.draw(st.sampled_from(variants)), data.draw(good_answers)
    request = data.draw(requests) | {"thinking": {"type": "adaptive", "display": "summarized"}}
    if variant.route == "chat-completions":  # A Chat message has one field for each kind of step.
        steps = [step for step in answer.steps if variant is not BY_NAME["gemini"] or not isinstance(step, Think)]
        answer = Answer(sorted(steps, key=lambda step: CHAT_ORDER[type(step)]))
    elif variant is BY_NAME["plain"]:  # Its calls move behind its text.
        answer = Answer(sorted(answer.steps, key=lambda step: isinstance(step, Use)))
    trip = Asked(variant, request)

    later = Asked(variant, answered(request, said_in(trip, trip.frames(answer)))).upstream

    later.check()
    assert joined(later.model_steps()) == joined(answer.script(trip.upstream.offered()).steps)


@given(st.data())
def test_what_we_emit_continues_a_live_session_with_only_the_tail(data):
    """As in Claude Code, each call comes back with a default filled in."""
    request = data.draw(requests) | {"messages": [*data.draw(histories), QUESTION]}
    trip = Asked(BY_NAME["copilot"], request)
    said, first = said_in(trip, trip.frames(data.draw(good_answers))), trip.upstream.request
    history = history_after(first, seed(first), trip.translation.delivered, interrupted=False)
    for call in calls_in(said):
        call["input"] = {"replace_all": False, **call["input"]}

    later = Asked(BY_NAME["copilot"], answered(request, said)).upstream.request
    step = next_step(history, later)

    assert isinstance(step, Step)
    assert [result.call_id for result in step.results] == [call["id"] for call in calls_in(said)]
    assert list(step.inputs) == ([] if step.results else [len(later.items) - 1])


@given(st.data())
def test_a_thread_lives_through_interrupts_and_switches_and_keeps_each_routes_prefix(data):
    in_use = data.draw(st.lists(st.sampled_from([v for v in VARIANTS if v.route in ROUTES]), min_size=1, max_size=3))
    request, prompts = data.draw(requests), {}
    for number in range(data.draw(st.integers(2, 6))):
        variant = data.draw(st.sampled_from(in_use))
        trip, before = Asked(variant, request), prompts.get(variant, [])
        prompts[variant] = trip.upstream.prompt()
        trip.upstream.check()
        assert_extends(before, prompts[variant], variant)

        is_whole = data.draw(st.booleans())
        said = said_in(trip, trip.frames(data.draw(good_answers if is_whole else answers), number))
        length = data.draw(st.just(len(said)) | st.integers(0, len(said)))
        said, lost = said[:length], said[length:]
        if variant.route == "anthropic-api" and not (is_whole and without_thinking(lost) == lost):
            # Thinking is void after a blank text or a withheld call, and without the rest of its answer's thinking.
            # Forwarding leaves it to the caller to drop it.
            said = without_thinking(said)
        note(f"The caller kept {json.dumps(said)}")
        request = followed_by(request, said, [data.draw(results_of(call["id"])) for call in calls_in(said)])
