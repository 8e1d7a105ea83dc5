"""What an upstream said, through the caller and back."""

import json

from hypothesis import given, note
from hypothesis import strategies as st

from tests.harness.items import result_of, user
from tests.properties import conversations
from tests.properties.answers import Answer, Use, any_answers, labelled_tools, whole_answers
from tests.properties.http_upstreams import assert_extends
from tests.properties.routes import BY_NAME, VARIANTS, Trip, calls_in, on_routes, output_of
from tests.standins.script import Call, Redacted, Say, Think
from translate.upstreams.sessions.continuation import Step, history_after, next_step, seed

QUESTION = {"input": [user("Go")], "reasoning": {"summary": "auto"}}
CHAT_ORDER = {Think: 0, Redacted: 0, Say: 1, Use: 2}


def answered(request, output):
    """The next request, as Codex makes it."""
    tail = [result_of(call, "Done") for call in calls_in(output)] or [user("Go on")]
    return request | {"input": [*request["input"], *output, *tail]}


@on_routes()
@given(st.data())
def test_the_caller_gets_the_text_and_the_calls_under_its_own_names(variants, data):
    variant, tools = data.draw(st.sampled_from(variants)), data.draw(labelled_tools)
    answer, trip = data.draw(whole_answers(tools)), Trip(variant, QUESTION | {"tools": tools})

    events = trip.receive(trip.frames(answer))

    assert events[-1]["type"] == "response.completed"
    shown = [part["text"] for item in output_of(events) if item["type"] == "message" for part in item["content"]]
    assert "".join(shown) == "".join(step.text for step in answer.steps if isinstance(step, Say))
    declared, uses = list(conversations.declared(tools).items()), [s for s in answer.steps if isinstance(s, Use)]
    for use, call in zip(uses, calls_in(output_of(events)), strict=True):
        key, tool = declared[use.number]
        assert (call.get("namespace"), call["name"]) == key
        if tool["type"] == "custom":
            assert call["input"] == use.text
        else:
            arguments = json.loads(call["arguments"])
            assert list(arguments.values()) == use.values[: len(arguments)]
            assert all(f"{json.dumps(name)}:" in json.dumps(tool["parameters"]) for name in arguments)


@on_routes("anthropic-api", "chat-completions", "responses-api", "codex-subscription")
@given(st.data())
def test_what_we_emit_replays_as_the_same_upstream_turn(variants, data):
    variant, tools = data.draw(st.sampled_from(variants)), data.draw(labelled_tools)
    answer, request = data.draw(whole_answers(tools)), QUESTION | {"tools": tools}
    if variant.route == "chat-completions":  # A Chat message has one field for each kind of step.
        steps = [step for step in answer.steps if variant is not BY_NAME["gemini"] or not isinstance(step, Think)]
        answer = Answer(sorted(steps, key=lambda step: CHAT_ORDER[type(step)]))
    trip = Trip(variant, request)

    later = Trip(variant, answered(request, output_of(trip.receive(trip.frames(answer))))).upstream

    later.check()
    said = answer.script(trip.upstream.offered()).steps
    if variant is BY_NAME["plain"]:  # A chat template needs each call next to its result.
        said = sorted(said, key=lambda step: isinstance(step, Call))
    assert joined(later.model_steps()) == joined(said)


def joined(steps):
    """One entry for each call and for each character, since a stream may cut text anywhere."""
    entries = []
    for step in (Say(step) if isinstance(step, str) else step for step in steps):
        entries += [step] if isinstance(step, Call) else [(type(step), letter) for letter in getattr(step, "text", "")]
    return entries


@given(st.data())
def test_what_we_emit_continues_a_live_session_with_only_the_tail(data):
    tools = data.draw(labelled_tools)
    request = {"tools": tools, "input": [*data.draw(conversations.histories()), user("Go")]}
    answer = data.draw(whole_answers(tools))
    for variant in (BY_NAME["claude"], BY_NAME["copilot"]):
        trip = Trip(variant, request)
        output, first = output_of(trip.receive(trip.frames(answer))), trip.upstream.request
        history = history_after(first, seed(first), trip.translation.delivered, interrupted=False)

        later = Trip(variant, answered(request, output)).upstream.request
        step = next_step(history, later)

        assert isinstance(step, Step), variant
        assert [result.call_id for result in step.results] == [call["call_id"] for call in calls_in(output)]
        assert list(step.inputs) == ([] if step.results else [len(later.items) - 1])


@given(st.data())
def test_a_thread_lives_through_interrupts_and_switches_and_keeps_each_routes_prefix(data):
    tools, in_use = data.draw(labelled_tools), data.draw(st.lists(st.sampled_from(VARIANTS), min_size=1, max_size=3))
    request, prompts = QUESTION | {"tools": tools}, {}
    for number in range(data.draw(st.integers(2, 6))):
        variant = data.draw(st.sampled_from(in_use))
        trip, before = Trip(variant, request), prompts.get(variant, [])
        prompts[variant] = trip.upstream.prompt()
        trip.upstream.check()
        assert_extends(before, prompts[variant], variant)

        frames = trip.frames(data.draw(whole_answers(tools) | any_answers(tools)), number)
        heard = data.draw(st.just(len(frames)) | st.integers(0, len(frames)))
        output = output_of(trip.receive(frames[:heard]))
        note(f"The caller got {output}")
        results = [result_of(call, data.draw(conversations.contents)) for call in calls_in(output)]
        kept = results[data.draw(st.integers(0, len(results))) :]
        goes_on = results and kept == results
        request = request | {"input": [*request["input"], *output, *kept, *([] if goes_on else [user("Go on")])]}
