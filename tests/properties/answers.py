"""Generators of what a model says, and of the ways in which a stream of it reaches us."""

import itertools
from dataclasses import dataclass

from hypothesis import strategies as st

from tests.harness.items import PATCH, WEATHER
from tests.properties.conversations import declared, json_values, texts, tools, words
from tests.standins.script import Call, Cut, Redacted, Reply, Say, Stop, StreamError, Think, Trouble


@dataclass(frozen=True)
class Use:
    """A call of the tool with this number, under whichever name that tool has upstream."""

    number: int
    text: str
    values: list


@dataclass(frozen=True)
class Answer:
    steps: list
    stop: Stop | str = Stop.FINISHED

    def script(self, offered):
        """`offered` are the tools as the upstream got them."""
        return Reply(*(_call(step, offered) if isinstance(step, Use) else step for step in self.steps), stop=self.stop)


@dataclass(frozen=True)
class Offered:
    """A tool as an upstream got it."""

    name: str
    description: str
    parameters: dict
    namespace: str | None = None
    custom: bool = False


def _call(use, offered):
    (tool,) = (tool for tool in offered if _label(use.number) in tool.description)
    if tool.custom:
        arguments = use.text
    elif "raw text" in tool.description:
        arguments = {"input": use.text}
    else:
        arguments = dict(zip(tool.parameters.get("properties", ()), use.values, strict=False))
    return Call(tool.name, arguments, tool.namespace, declared=False)


def _label(number):
    return f"This is tool {number}."


def _labelled(declarations):
    for number, tool in enumerate(declared(declarations).values()):
        tool["description"] = _label(number)
    return declarations


labelled_tools = tools.map(lambda declarations: _labelled([*declarations, dict(WEATHER)]))
"""Declarations whose descriptions say which tool is which, however a route renames them."""

TOOLS = _labelled([dict(WEATHER), dict(PATCH)])


def _steps(declarations, said):
    count = len(declared(declarations))
    uses = st.builds(Use, st.integers(0, count - 1), texts, st.lists(json_values, max_size=3))
    acts = st.builds(Say, said) | uses
    return acts, acts | st.builds(Think, said) | st.just(Redacted())


def whole_answers(declarations):
    """Turns that every upstream takes back as they were: none has blank text, or ends in reasoning."""
    acts, steps = _steps(declarations, words)
    return st.builds(lambda first, last: Answer([*first, last]), st.lists(steps, max_size=4), acts)


def troubles(prose=texts):
    return st.builds(StreamError, st.sampled_from(Trouble), prose)


def any_answers(declarations):
    _, steps = _steps(declarations, texts)
    bad_calls = st.sampled_from([Call("made_up", declared=False), Call("run", raw_arguments='{"a', declared=False)])
    mishaps = st.lists(bad_calls | troubles() | st.just(Cut()), min_size=1, max_size=1)
    stops = st.sampled_from([*Stop, "pause_turn"])
    some = st.lists(steps, max_size=5)
    return (
        st.builds(Answer, some)
        | st.builds(Answer, some, stops)
        | st.builds(Answer, st.builds(list.__add__, some, mishaps))
    )


def chunkings(data):
    """Cut bytes anywhere: at a few places, or at a steady pace."""
    places = st.lists(st.integers(0, len(data)), max_size=8).map(sorted)
    steady = st.sampled_from([1, 2, 7, 64]).map(lambda size: range(0, len(data), size))
    return (places | steady).map(
        lambda cuts: [data[a:b] for a, b in itertools.pairwise([0, *cuts, len(data)]) if a < b]
    )
